import { formatTime, someOf } from "../../base/wording.js";
import { recoveryParts } from "../judge/figures/recovery.js";
import type { Result } from "../judge/result/result-schema.js";
import type { Mark } from "./chart-data.js";
import { isRoutine, otherFaults, outageMarks, outagePartMarks, thinned } from "./marks.js";
import { mostRows } from "./table-html.js";
import { countCell } from "./table.js";
import type { RichCell, Table } from "./table.js";

const timeCell = (value: number | undefined): RichCell => ({
  text: value === undefined ? "-" : formatTime(value),
  value: value ?? null,
});
const momentCell = (at: number | undefined, group?: string): RichCell => ({
  ...timeCell(at),
  shows: at === undefined ? undefined : { at: Number(at.toFixed(2)), group },
});

export function outagesTable({ outages, fidelity }: Result): Table {
  return {
    title: "Outages",
    id: "outages",
    footnote: fidelity.figures.includes("recoveryTime")
      ? "These may be wrong, as the recovery time may be."
      : undefined,
    header: [
      "Notice at",
      "Lost at",
      "Nodes",
      "Groups",
      "Pods down",
      "Over at",
      "Longest down",
      ...recoveryParts.map((part) => `Of that, ${part}`),
    ],
    rows: outages.map(({ noticeAt, lost, groups, down }) => [
      momentCell(noticeAt),
      momentCell(lost?.from),
      countCell(lost?.nodes ?? 0),
      someOf(groups),
      {
        ...countCell(down?.pods ?? 0),
        ...(down?.givenUp && { text: `${down.pods}, ${down.givenUp} given up` }),
      },
      down?.isOver === false ? { text: "not by the end", value: null, isBad: true } : momentCell(down?.to),
      {
        ...timeCell(down?.longest),
        ...(down?.isOver === false && { text: `>= ${formatTime(down.longest)}` }),
      },
      ...recoveryParts.map((part) => timeCell(down?.parts?.[part])),
    ]),
  };
}

export const tookOverTable = ({ outages }: Result): Table => ({
  title: "Groups that took over",
  id: "took-over",
  header: ["Group", "Pods that ran again there", "New nodes for them", "Down from"],
  rows: outages.flatMap(({ down }) =>
    (down?.tookOver ?? []).map(({ group, pods, newNodes }) => [
      { text: group, shows: { group } },
      countCell(pods),
      countCell(newNodes),
      momentCell(down?.from),
    ]),
  ),
  isFolded: outages.length > 3,
});

export const stillDownTable = ({ outages }: Result): Table => ({
  title: "Pods that stayed down",
  id: "still-down",
  header: ["Workload", "Pods", "Down from", "Why, for one of them"],
  rows: outages.flatMap(({ down }) =>
    (down?.stillDown ?? []).map(({ workload, pods, message, fix = "" }) => [
      workload,
      countCell(pods),
      momentCell(down?.from),
      `${message}. ${fix}`,
    ]),
  ),
});

export const waitingTable = ({ waiting }: Result): Table => ({
  title: "Pods that had no node at the end",
  id: "waiting",
  header: ["One of them", "Pods", "Why"],
  rows: waiting.map(({ subject, pods, message, fix = "" }) => [
    subject.replace(/^pod\/|^cluster$/, ""),
    countCell(pods),
    `${message.replace(/\.$/, "")}. ${fix}`,
  ]),
});

/** An outage of one group needs no row for all groups beside that group's own. */
function outageRows(result: Result): Mark[] {
  const parts = outagePartMarks(result);
  const told = new Set(parts.map(({ at, label }) => `${at} ${label}`));
  return [...outageMarks(result).filter(({ at, label }) => !told.has(`${at} ${label}`)), ...parts];
}

/** If there are too many rows, routine ones give way. */
export function happeningsTable(result: Result): Table {
  const all = [
    ...result.steps.map(({ at, title, seconds, error }) => ({
      at,
      kind: error ? "failed step" : "step",
      what: `${title} (${formatTime(seconds)})`,
    })),
    ...otherFaults(result).map(({ at, label, group }) => ({ at, kind: "fault", group, what: label })),
    ...outageRows(result).map(({ at, label, group }) => ({ at, kind: "outage", group, what: label })),
    ...result.decisions.map(({ at, kind, group, message, workloads }) => ({
      at,
      kind,
      group,
      what: message,
      workloads,
    })),
  ] as { at: number; kind: string; group?: string; what: string; workloads?: string[] }[];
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
      .map(({ at, kind, group, what, workloads = [] }) => [
        momentCell(at, group),
        kind,
        group ?? "",
        { text: what, words: workloads.length > 3 ? workloads.slice(3, 200).join(" ") : undefined },
      ]),
    footnote:
      kept.length < all.length
        ? `This is a sample of ${kept.length} of the ${all.length} rows, with trouble kept before routine. result.json has them all.`
        : undefined,
  };
}
