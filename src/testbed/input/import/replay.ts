import { sumOf } from "../../../base/sum.js";
import { formatDate, plural } from "../../../base/wording.js";
import type { UsedResource } from "../../record/events.js";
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

export const replayFiles = ["replicas.json", "cpu.json", "cpu-usage.json", "memory.json", "nodes.csv"];

export interface ReplaySummary {
  from: string;
  to: string;
  /** How many workloads follow their replicas, and how many an HPA that reads their CPU use. */
  byReplicas: number;
  byCpu: number;
  /** How many workloads have their CPU use kept, with or without an HPA, and how many their peak memory. */
  withCpu: number;
  withMemory: number;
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

/** One branch of the scenario's step, with the loads that its file holds. */
interface CurveStep {
  key: "curve" | "traffic" | "usage";
  resource?: UsedResource;
  hold?: true;
  file: string;
  loads: Load[];
  /** Otherwise the values are rounded to four digits, which keeps a long series small. */
  isExact?: boolean;
}

/** Returns the loads in the form of a reply, without the samples that their neighbours imply. */
function curvesText({ loads, hold: isHeld, isExact }: CurveStep, period: Period): string {
  const series = loads.map(({ object: { kind, metadata }, values }) => {
    const rounded = Array.from(values, (value) => (isExact ? value : Number(value.toPrecision(4))));
    const samples = rounded.flatMap((value, index) => {
      const next = rounded[index + 1];
      const isImplied = value === rounded[index - 1] && next !== undefined && (isHeld || value === next);
      return isImplied ? [] : [[timeAt(period, index), String(value)]];
    });
    const { namespace, name } = metadata;
    const metric = /^(Deployment|StatefulSet)$/.test(kind)
      ? { namespace, [kind.toLowerCase()]: name }
      : { namespace, workload: name, workload_type: kind };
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
  const loadSources = loads.traffic.length > 0 ? [past.replicas, past.cpu] : [past.replicas];
  for (const source of loadSources)
    noteFlaws(source, "each workload that it lacks stays as it was, and the model is not checked", inventory);
  for (const source of [past.cpu, past.memory])
    if (source.tracks.length > 0 && !loadSources.includes(source))
      noteFlaws(source, "a higher use may be missed", inventory);
  noteFlaws(nodes.recording, "the model is not checked", inventory);

  const groups = groupsAtStart(nodes, dumped);
  const rows = observedRows(nodes, groups, [nodes.recording, ...loadSources], notes);
  const isChecked = rows.some(({ at, nodes: count }) => count !== undefined && at < endOf(period));
  noteMisfits(nodes, rows, groups, notes);

  const steps: CurveStep[] = [
    { loads: loads.replicas, file: "replicas.json", key: "curve", hold: true, isExact: true },
    { loads: loads.traffic, file: "cpu.json", key: "traffic" },
    { loads: loads.cpu, file: "cpu-usage.json", key: "usage", resource: "cpu" },
    { loads: loads.memory, file: "memory.json", key: "usage", resource: "memory", isExact: true },
  ];
  const curves = steps.filter((each) => each.loads.length > 0);
  return {
    start: rewound(dumped, groups, loads),
    // If no workload has a curve, the time passes all the same.
    step: {
      name: "history",
      ...(curves.length > 0
        ? { parallel: curves.map(({ key, resource, file, hold }) => ({ [key]: { resource, file, hold } })) }
        : { sleep: `${endOf(period) - period.from}s` }),
    },
    files: {
      ...Object.fromEntries(curves.map((each) => [each.file, curvesText(each, period)])),
      ...(isChecked && { "nodes.csv": observedText(rows) }),
    },
    summary: {
      from: formatDate(period.from),
      to: formatDate(endOf(period)),
      byReplicas: loads.replicas.length,
      byCpu: loads.traffic.length,
      withCpu: loads.traffic.length + loads.cpu.length,
      withMemory: loads.memory.length,
      nodes: sumOf(groups, (group) => group.nodes.length),
      sizes: Object.fromEntries(groups.map((group) => [group.id, group.nodes.length])),
    },
  };
}
