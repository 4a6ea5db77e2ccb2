import { formatDate, plural } from "../../../base/wording.js";
import { endOf, timeAt } from "../prometheus/period.js";
import type { Period } from "../prometheus/period.js";
import type { Past, Recording } from "../prometheus/recording.js";
import { observedText } from "../trace/observed-file.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { Inventory } from "./inventory.js";
import type { Names } from "./names.js";
import { groupsAtStart, noteMisfits } from "./past-groups.js";
import { observedRows, pastNodes } from "./past-nodes.js";
import { pastLoads } from "./past-workloads.js";
import type { Load } from "./past-workloads.js";
import { rewound } from "./rewind.js";
import type { Start } from "./rewind.js";

export const replayFiles = ["replicas.json", "cpu.json", "nodes.csv"];

export interface ReplaySummary {
  from: string;
  to: string;
  /** How many workloads follow their replicas, and how many their CPU use. */
  byReplicas: number;
  byCpu: number;
  /** At the start: in all, and by group. */
  nodes: number;
  sizes: Record<string, number>;
}

/** A time of the real cluster's, as the parts of a scenario. */
export interface Replay {
  start: Start;
  step: object;
  files: Record<string, string>;
  summary: ReplaySummary;
}

/** In the form of a reply, without the samples that their neighbours imply. */
function curvesText(loads: Load[], period: Period, isHeld: boolean): string {
  const series = loads.map(({ object: { kind, metadata }, values }) => {
    const rounded = Array.from(values, (value) => (isHeld ? value : Number(value.toPrecision(4))));
    const samples = rounded.flatMap((value, index) => {
      const next = rounded[index + 1];
      const isImplied = value === rounded[index - 1] && next !== undefined && (isHeld || value === next);
      return isImplied ? [] : [[timeAt(period, index), String(value)]];
    });
    const metric = { namespace: metadata.namespace, [kind.toLowerCase()]: metadata.name };
    return JSON.stringify({ metric, values: samples });
  });
  return `{"status":"success","data":{"resultType":"matrix","result":[\n${series.join(",\n")}\n]}}\n`;
}

function noteFlaws(recording: Recording, effect: string, { notes, remarks }: Inventory): void {
  const [query, holes] = [`the query "${recording.name}"`, recording.describeHoles()];
  for (const text of recording.partial)
    remarks.push(`the server says that its answer to ${query} may be partial: ${text}`);
  if (holes)
    notes.add(
      `${query} has ${recording.partial.size > 0 ? "no whole answer" : "no answer"} ${holes}, where ${effect}`,
    );
  if (recording.unusable > 0)
    notes.add(
      `${query} has ${plural(recording.unusable, "sample")} without a number of 0 or more, taken as missing`,
    );
}

/** `written` has, by the id in the dump, the objects that stand for each workload. */
export function replayOf(
  past: Past,
  inventory: Inventory,
  dumped: Start,
  written: Map<string, KubeObject[]>,
  names: Names,
): Replay {
  const [{ period }, { notes }] = [past, inventory];
  const loads = pastLoads(past, inventory, written);
  const nodes = pastNodes(past, dumped.groups, inventory, names);
  const loadSources = loads.cpu.length > 0 ? [past.replicas, past.cpu] : [past.replicas];
  for (const source of loadSources)
    noteFlaws(source, "each workload that it lacks stays as it was, and the model is not checked", inventory);
  noteFlaws(nodes.recording, "the model is not checked", inventory);

  const groups = groupsAtStart(nodes, dumped);
  const rows = observedRows(nodes, groups, [nodes.recording, ...loadSources], notes);
  const isChecked = rows.some(({ at, nodes: count }) => count !== undefined && at < endOf(period));
  noteMisfits(nodes, rows, groups, notes);

  const curves = [
    { loads: loads.replicas, file: "replicas.json", key: "curve", hold: true },
    { loads: loads.cpu, file: "cpu.json", key: "traffic", hold: undefined },
  ].filter((each) => each.loads.length > 0);
  return {
    start: rewound(dumped, groups, loads),
    step: { name: "history", parallel: curves.map(({ key, file, hold }) => ({ [key]: { file, hold } })) },
    files: {
      ...Object.fromEntries(
        curves.map((each) => [each.file, curvesText(each.loads, period, each.hold ?? false)]),
      ),
      ...(isChecked && { "nodes.csv": observedText(rows) }),
    },
    summary: {
      from: formatDate(period.from),
      to: formatDate(endOf(period)),
      byReplicas: loads.replicas.length,
      byCpu: loads.cpu.length,
      nodes: groups.reduce((sum, group) => sum + group.nodes.length, 0),
      sizes: Object.fromEntries(groups.map((group) => [group.id, group.nodes.length])),
    },
  };
}
