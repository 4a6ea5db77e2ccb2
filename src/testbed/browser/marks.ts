import type uPlot from "uplot";
import type { Mark } from "../report/chart-data.js";
import type { Theme } from "./colours.js";
import { make } from "./elements.js";
import { state } from "./state.js";

/** The times that the charts show, in seconds. */
export interface View {
  min: number;
  max: number;
}

interface ShownMark extends Omit<Mark, "kind"> {
  kind: Mark["kind"] | "chosen" | "own";
  /** Whether few enough marks of this kind are in view for each to get a line. */
  isProminent?: boolean;
}

/** More lines than this hide the chart, so they shrink to ticks. */
const mostLines = 15;

/** The marks in view, with the chosen moment first. While a group is chosen, only its own stay, and they all stand out. */
export function marksInView(marks: Mark[], { min, max }: View): ShownMark[] {
  const chosen: ShownMark[] =
    state.at === undefined ? [] : [{ at: Number(state.at), kind: "chosen", label: "chosen" }];
  const shown = marks.flatMap((mark): ShownMark[] => {
    if (state.group === undefined) return mark.isPart ? [] : [mark];
    if (mark.group !== state.group) return mark.isForAll ? [mark] : [];
    return [{ ...mark, kind: mark.kind === "routine" ? "own" : mark.kind }];
  });
  // Labels get room in this order.
  shown.sort((a, b) => Number(b.kind === "own") - Number(a.kind === "own"));
  const inView = [...chosen, ...shown].filter(({ at }) => at >= min && at <= max);
  const counts: Record<string, number> = {};
  for (const { kind } of inView) counts[kind] = (counts[kind] ?? 0) + 1;
  return inView.map((mark) => ({ ...mark, isProminent: (counts[mark.kind] ?? 0) <= mostLines }));
}

export function drawMarks(plot: uPlot, marks: ShownMark[], theme: Theme): void {
  const { ctx, bbox } = plot;
  ctx.save();
  for (const { at, kind, isProminent } of marks) {
    const x = plot.valToPos(at, "x", true);
    const isLine = isProminent && kind !== "routine";
    ctx.strokeStyle = theme[kind === "own" ? "text" : kind];
    ctx.lineWidth = (kind === "chosen" ? 2.5 : 1) * devicePixelRatio;
    ctx.setLineDash(isLine && kind !== "chosen" ? [4, kind === "phase" ? 8 : 3] : []);
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + (isLine ? bbox.height : 6 * devicePixelRatio));
    ctx.stroke();
  }
  ctx.restore();
}

/** Labels go into three rows above the first chart. A mark whose label finds no room is named only in the table of happenings. */
export function placeLabels(plot: uPlot, lane: HTMLElement, marks: ShownMark[]): void {
  lane.replaceChildren();
  const rows: { from: number; to: number }[][] = [[], [], []];
  const left = plot.bbox.left / devicePixelRatio;
  const width = plot.bbox.width / devicePixelRatio;
  const ruler = make("canvas").getContext("2d");
  if (!ruler) return;
  ruler.font = `11px ${getComputedStyle(lane).fontFamily}`;
  const placed: { label: string; kind: string; x: number }[] = [];
  for (const { at, kind, label, isProminent } of marks) {
    if (!isProminent && (kind === "routine" || kind === "phase")) continue;
    const x = plot.valToPos(at, "x");
    const size = ruler.measureText(label).width + 10;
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
      // A reader would take a few routine labels for all of them, so none is shown.
      for (const other of lane.querySelectorAll(".routine")) other.remove();
      break;
    }
    rows[row]?.push({ from, to: from + size });
    placed.push({ label, kind, x });
    const text = lane.appendChild(
      make("span", { textContent: label, className: `mark ${kind}${isFlipped ? " flipped" : ""}` }),
    );
    Object.assign(text.style, { left: `${left + from}px`, width: `${size}px`, bottom: `${row * 15}px` });
  }
}
