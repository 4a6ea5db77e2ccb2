import { formatPercent, formatTime, plural } from "../../base/wording.js";
import { formatFigure } from "../judge/figures/format.js";
import type { Result } from "../judge/result/result-schema.js";
import type { LoopSide } from "./loop-words.js";
import { changeCell } from "./table.js";
import type { RichCell, Table } from "./table.js";

export const loopTitle = "The autoscaler's loop and its gRPC calls";
const partsTitle = "A mean loop, by the autoscaler's functions";
const nested =
  "The times do not add up to the loop: some lie within others, as cloudProviderRefresh does in updateClusterState, and some of a loop is in no function.";

const timeCell = (seconds: number): RichCell => ({ text: formatFigure("loopMean", seconds), value: seconds });

export const loopPartsTable = ({ loopParts, figures }: Result): Table => ({
  title: partsTitle,
  id: "loop-parts",
  header: ["Function", "Time", "Share of the loop"],
  rows: Object.entries(loopParts).map(([name, seconds]) => {
    const share = seconds / (figures.loopMean ?? Infinity);
    return [name, timeCell(seconds), { text: formatPercent(share), value: share, bar: Math.min(share, 1) }];
  }),
  footnote: nested,
});

/** The first side is the baseline. A function that takes next to no time on any side is left out. */
export function comparedPartsTable(sides: LoopSide[]): Table {
  const longest = (name: string): number =>
    Math.max(...sides.map(({ loopParts }) => loopParts[name]?.mean ?? 0));
  const names = [...new Set(sides.flatMap(({ loopParts }) => Object.keys(loopParts)))].sort(
    (a, b) => longest(b) - longest(a),
  );
  const shown = names.filter((name) => longest(name) >= longest(names[0] ?? "") / 100);
  return {
    title: partsTitle,
    id: "loop-parts",
    header: ["Function", "Variant", "Time", "Difference", "Relative"],
    rows: shown.flatMap((name) =>
      sides.map(({ label, loopParts: { [name]: part } }) => [
        name,
        label,
        part ? timeCell(part.mean) : { text: "-", value: null },
        changeCell("loopMean", part?.difference, false),
        changeCell("loopMean", part?.difference, true),
      ]),
    ),
    footnote:
      shown.length < names.length
        ? `${nested} Left out, as under 1% of the longest: ${plural(names.length - shown.length, "function")}.`
        : nested,
  };
}

export const slowestLoopsTable = ({ slowestLoops, phases }: Result): Table => ({
  title: "The slowest loops",
  id: "slowest-loops",
  header: ["Ended by", "Phase", "Time", "Longest function"],
  rows: slowestLoops.map(({ at, seconds, parts = {} }) => {
    const [longest] = Object.entries(parts);
    return [
      { text: formatTime(at), value: at, shows: { at } },
      phases.findLast(({ start }) => start < at)?.name ?? "",
      timeCell(seconds),
      longest ? `${longest[0]}, ${timeCell(longest[1]).text}` : "",
    ];
  }),
});
