/** Text that is safe in HTML and XML, as content or inside quotes. XML has no way to hold most control characters. */
export function escapeMarkup(text: string): string {
  return text
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "?")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Text that a pull request shows as it is, on one line, and that mentions nobody. */
export function markdownText(text: string): string {
  const line = text.replace(/\p{Cc}+/gu, " ");
  if (!/[\\`*_~|<>[\]&@#$]|:\S|www\.|^([-+=]|\d+[.)])(\s|$)/.test(line)) return line;
  const fence = "`".repeat(
    (line.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1,
  );
  return `${fence} ${line} ${fence}`;
}

export function markdownTable({ header, rows }: { header: string[]; rows: string[][] }): string {
  const cell = (text: string): string =>
    text === "-" ? text : markdownText(text).replace(/(\\*)\|/g, "$1$1\\|");
  const lines = [header.map(cell), header.map(() => "---"), ...rows.map((row) => row.map(cell))];
  return rows.length > 0 ? lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n") : "";
}
