import { formatTime, someOf } from "../../base/wording.js";
import { recoveryParts } from "../judge/figures/recovery.js";
import type { Result } from "../judge/result/result-schema.js";
import { isRoutine, otherFaults, outageMarks, thinned } from "./marks.js";
import { mostRows } from "./table-html.js";
import type { RichCell, Table } from "./table.js";

const timeCell = (value: number | undefined): RichCell => ({
  text: value === undefined ? "-" : formatTime(value),
  value: value ?? null,
});
const momentCell = (at: number | undefined, group?: string): RichCell => ({
  ...timeCell(at),
  shows: at === undefined ? undefined : { at: Number(at.toFixed(2)), group },
});
const countCell = (value: number): RichCell => ({ text: String(value), value });

export function outagesTable({ outages }: Result): Table {
  return {
    title: "Outages",
    id: "outages",
    header: [
      "Notice at",
      "Lost at",
      "Nodes",
      "Groups",
      "Pods down",
      "All back at",
      "Longest down",
      ...recoveryParts.map((part) => `Of that, ${part}`),
    ],
    rows: outages.map(({ noticeAt, lostAt, nodes, groups, pods, down }) => [
      momentCell(noticeAt),
      momentCell(lostAt),
      countCell(nodes),
      someOf(groups),
      countCell(pods),
      down?.isOver === false ? { text: "not by the end", value: null, isBad: true } : momentCell(down?.to),
      {
        ...timeCell(down?.longest),
        ...(down?.isOver === false && { text: `>= ${formatTime(down.longest)}` }),
      },
      ...recoveryParts.map((part) => timeCell(down?.parts?.[part])),
    ]),
  };
}

/** If there are too many rows, routine ones give way. */
export function happeningsTable(result: Result): Table {
  const all = [
    ...result.steps.map(({ at, title, seconds, error }) => ({
      at,
      kind: error ? "failed step" : "step",
      what: `${title} (${formatTime(seconds)})`,
    })),
    ...otherFaults(result).map(({ at, label }) => ({ at, kind: "fault", what: label })),
    ...outageMarks(result).map(({ at, label }) => ({ at, kind: "outage", what: label })),
    ...result.decisions.map(({ at, kind, group, message }) => ({ at, kind, group, what: message })),
  ] as { at: number; kind: string; group?: string; what: string }[];
  const trouble = thinned(
    all.filter(({ kind }) => !isRoutine(kind)),
    mostRows,
  );
  const kept = [
    ...trouble,
    ...thinned(
      all.filter(({ kind }) => isRoutine(kind)),
      mostRows - trouble.length,
    ),
  ];
  return {
    title: "Steps, faults and decisions",
    id: "happenings",
    header: ["At", "Kind", "Group", "What"],
    rows: kept
      .sort((a, b) => a.at - b.at)
      .map(({ at, kind, group, what }) => [momentCell(at, group), kind, group ?? "", what]),
    footnote:
      kept.length < all.length
        ? `This is a sample of ${kept.length} of the ${all.length} rows, with trouble kept before routine. result.json has them all.`
        : undefined,
  };
}
