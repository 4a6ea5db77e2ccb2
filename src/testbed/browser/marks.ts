import { make, state } from "./state.js";

/** More lines than this hide the chart, so they shrink to ticks. */
const mostLines = 15;

/** The marks in view, with the chosen moment first. While a group is chosen, other groups' are left out. */
export function marksInView(marks, { min, max }) {
  const chosen = state.at === undefined ? [] : [{ at: Number(state.at), kind: "chosen", label: "chosen" }];
  const inView = [...chosen, ...marks].filter(
    ({ at, group = state.group }) => at >= min && at <= max && group === (state.group ?? group),
  );
  const counts = {};
  for (const { kind } of inView) counts[kind] = (counts[kind] ?? 0) + 1;
  return inView.map((mark) => ({ ...mark, isProminent: counts[mark.kind] <= mostLines }));
}

export function drawMarks(plot, marks, theme) {
  const { ctx, bbox } = plot;
  ctx.save();
  for (const { at, kind, isProminent } of marks) {
    const x = plot.valToPos(at, "x", true);
    const isLine = isProminent && kind !== "routine";
    ctx.strokeStyle = theme[kind];
    ctx.lineWidth = (kind === "chosen" ? 2.5 : 1) * devicePixelRatio;
    ctx.setLineDash(isLine && kind !== "chosen" ? [4, kind === "phase" ? 8 : 3] : []);
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + (isLine ? bbox.height : 6 * devicePixelRatio));
    ctx.stroke();
  }
  ctx.restore();
}

/** Labels go into three rows above the first chart. One that finds no room is left to the list. */
export function placeLabels(plot, lane, marks) {
  lane.replaceChildren();
  const rows = [[], [], []];
  const [left, width] = [plot.bbox.left / devicePixelRatio, plot.bbox.width / devicePixelRatio];
  const ruler = make("canvas").getContext("2d");
  ruler.font = `11px ${getComputedStyle(lane).fontFamily}`;
  const placed = [];
  for (const { at, kind, label, isProminent } of marks) {
    if (!isProminent && (kind === "routine" || kind === "phase")) continue;
    const [x, size] = [plot.valToPos(at, "x"), ruler.measureText(label).width + 10];
    const isFlipped = x + size > width;
    const from = isFlipped ? x - size : x;
    const row = rows.findIndex((taken) =>
      taken.every((other) => from >= other.to || from + size <= other.from),
    );
    const isRepeat = placed.some(
      (other) =>
        (other.label === label || (kind === "phase" && other.kind === kind)) && Math.abs(other.x - x) < size,
    );
    if (row < 0 || from < -left || isRepeat) {
      if (kind !== "routine") continue;
      // Some of them would pass for all.
      for (const other of lane.querySelectorAll(".routine")) other.remove();
      break;
    }
    rows[row].push({ from, to: from + size });
    placed.push({ label, kind, x });
    const text = lane.appendChild(
      make("span", { textContent: label, className: `mark ${kind}${isFlipped ? " flipped" : ""}` }),
    );
    Object.assign(text.style, { left: `${left + from}px`, width: `${size}px`, bottom: `${row * 15}px` });
  }
}
