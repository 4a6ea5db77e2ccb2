import { formatPercent, formatTime } from "../../base/wording.js";
import { formatFigure } from "../judge/figures/format.js";
import type { Result } from "../judge/result/result-schema.js";
import type { RichCell, Table } from "./table.js";

const partsTitle = "A mean loop, by the autoscaler's functions";
const nested =
  "A name with a colon lies within the name before it, and cloudProviderRefresh within updateClusterState. Some of a loop is in no function.";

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
