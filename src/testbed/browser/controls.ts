import { formatTime } from "../../base/wording.js";
import { container, drawCharts, lastTime, viewOf } from "./charts.js";
import { elementById } from "./elements.js";
import { onState, setState, state } from "./state.js";
import type { State } from "./state.js";

const showing = elementById("showing");
const back = elementById("back");

/** A view of that length around that time, moved inside the run. */
function viewAround(middle: number, seconds: number): State {
  const length = Math.max(1, seconds);
  if (length >= lastTime) return { from: undefined, to: undefined };
  const from = Math.max(0, Math.min(lastTime - length, middle - length / 2));
  return { from: from.toFixed(2), to: (from + length).toFixed(2) };
}

function move(factor: number, shift: number): void {
  const { min, max } = viewOf(state);
  const chosen = Number(state.at);
  const middle = shift === 0 && chosen >= min && chosen <= max ? chosen : (min + max) / 2;
  // A held arrow key would fill the history, so only a zoom is a step.
  setState(viewAround(middle + shift * (max - min), factor * (max - min)), shift === 0);
}

const actions: Record<string, () => void> = {
  in: () => move(0.5, 0),
  out: () => move(2, 0),
  earlier: () => move(1, -0.25),
  later: () => move(1, 0.25),
  reset: () =>
    setState({ from: undefined, to: undefined, at: undefined, what: undefined, group: undefined }, true),
};
const keys: Record<string, string> = {
  "+": "in",
  "=": "in",
  "-": "out",
  ArrowLeft: "earlier",
  ArrowRight: "later",
  0: "reset",
  Escape: "reset",
};

for (const [name, action] of Object.entries(actions))
  elementById("toolbar").querySelector(`[data-action="${name}"]`)?.addEventListener("click", action);
elementById("timelines").addEventListener("keydown", (event) => {
  const name = keys[event.key];
  if (!name || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[name]?.();
});

/** Shows what a table's button names, and takes the reader to the charts. */
function show(button: HTMLElement): void {
  const { at, group } = button.dataset;
  const { min, max } = viewOf(state);
  const what = button.closest("#happenings tr")?.lastElementChild?.textContent.slice(0, 160);
  setState(
    {
      at,
      group,
      what,
      ...(Number(at) < min || Number(at) > max ? viewAround(Number(at), max - min) : {}),
    },
    true,
  );
  back.hidden = false;
  back.onclick = () => {
    back.hidden = true;
    button.focus();
  };
  container.focus({ preventScroll: true });
  container.scrollIntoView();
}
document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.matches(".show")) show(target);
});

let drawnFor = "";
let isPrinting = false;
function redraw(): void {
  const { from, to, at, group, what } = state;
  const { min, max } = viewOf(state);
  showing.textContent = [
    `Showing ${formatTime(min)} to ${formatTime(max)}.`,
    group && `Group ${group}.`,
    at && `At ${formatTime(Number(at))}${what ? `: ${what}` : "."}`,
  ]
    .filter(Boolean)
    .join(" ");
  // The width of the text on a sheet of A4 or Letter.
  const width = isPrinting ? 680 : container.clientWidth;
  const key = JSON.stringify([from, to, at, group, width, getComputedStyle(container).color]);
  if (key !== drawnFor) drawCharts(width);
  drawnFor = key;
}
onState(redraw);
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
for (const type of ["beforeprint", "afterprint"])
  addEventListener(type, () => {
    isPrinting = type === "beforeprint";
    document.documentElement.classList.toggle("printing", isPrinting);
    redraw();
  });
