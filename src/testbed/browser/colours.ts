// Neighbours differ in hue and in lightness, and each shows on white and on black.
const palette = `
  #2f7ed8 #f28e2b #2ca05a #d6457f #9467bd #c9b400 #17a9bd #a0522d #9ecae9 #ffbe7d
  #8cd17d #ff9db7 #cbb3e8 #6f7a1c #0b6e6e #d7b5a6 #3f4fb5 #d62f28 #7fdcc8 #8d2f86`
  .trim()
  .split(/\s+/);

/** Resolves a variable of page.css for the present colour scheme, as a canvas cannot. */
function themeColour(name: string): string {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

const themeNames = [
  "text",
  "rule",
  "faded",
  "shade",
  "trouble",
  "recovery",
  "phase",
  "routine",
  "chosen",
] as const;
export type Theme = Record<(typeof themeNames)[number], string>;

export const readTheme = (): Theme =>
  Object.fromEntries(themeNames.map((name) => [name, themeColour(name)])) as Theme;

export const colourNumber = (index: number): string =>
  palette[index] ?? `hsl(${(index * 137.5) % 360} 55% ${40 + (index % 3) * 14}%)`;
