import { InputError } from "../../../base/errors.js";
import { formatDate, plural } from "../../../base/wording.js";
import { endOf, timeAt } from "../prometheus/period.js";
import type { Period } from "../prometheus/period.js";
import type { Past, Recording } from "../prometheus/recording.js";
import { observedText } from "../trace/observed-file.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { ImportedGroup } from "./groups.js";
import type { Inventory } from "./inventory.js";
import type { Names } from "./names.js";
import { observedRows, pastNodes } from "./past-nodes.js";
import type { PastNodes } from "./past-nodes.js";
import { pastLoads } from "./past-workloads.js";
import type { Load } from "./past-workloads.js";
import { resizedGroup, rewound } from "./rewind.js";
import type { Start, Wish } from "./rewind.js";

export const replayFiles = ["replicas.json", "cpu.json", "nodes.csv"];

export interface ReplaySummary {
  from: string;
  to: string;
  /** How many workloads follow their replicas, and how many their CPU use. */
  byReplicas: number;
  byCpu: number;
  /** At the start. */
  nodes: number;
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

/** The nodes that each group had at the start, or as soon as that is known. */
function wishesOf(
  { recording, shares }: PastNodes,
  groups: ImportedGroup[],
): (group: ImportedGroup) => Wish[] {
  const { period, name } = recording;
  const first = Array.from({ length: period.points - 1 }).findIndex((_, index) => recording.isWholeAt(index));
  if (first < 0)
    throw new InputError(
      `the query "${name}" has no whole answer${recording.partial.size > 0 ? ` (${[...recording.partial].join("; ")})` : ""}, so the groups' sizes are not known. Ask again, or for another time.`,
    );
  recording.checkStart(first);
  const counted = shares.map((share) => ({ ...share, count: Math.round(share.values[first] || 0) }));
  if (counted[0]?.group !== "") return ({ id }) => counted.filter(({ group }) => group === id);

  // The groups that scale share what the total differs by, in turn, so that rounding loses no node.
  const scaling = groups.filter(({ min, max }) => min < max);
  const sizeOf = (list: ImportedGroup[]): number => list.reduce((sum, { nodes }) => sum + nodes.length, 0);
  const total = counted.reduce((sum, { count }) => sum + count, 0);
  const factor = Math.max(0, 1 + (total - sizeOf(groups)) / (sizeOf(scaling) || Infinity));
  return (group) => {
    const place = scaling.indexOf(group);
    const upTo = (end: number): number => Math.round(factor * sizeOf(scaling.slice(0, end)));
    return [{ count: place < 0 ? group.nodes.length : upTo(place + 1) - upTo(place) }];
  };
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

  const wishesFor = wishesOf(nodes, dumped.groups);
  const groups = dumped.groups.map((group) =>
    group.machines.length > 0 ? resizedGroup(group, wishesFor(group), dumped.podsByNode) : group,
  );
  const rows = observedRows(nodes, groups, [nodes.recording, ...loadSources]);
  const isChecked = rows.some(({ at, nodes: count }) => count !== undefined && at < endOf(period));
  const byId = new Map(groups.map((group) => [group.id, group]));
  for (const { group: name, nodes: count = 0 } of rows.filter(
    ({ group, nodes: some }) => group && some !== undefined,
  )) {
    const [group, subject] = [byId.get(name), { kind: "written group", name }];
    if (!group?.machines.length) {
      if (count > 0)
        notes.add("they had nodes in that time, which the model will lack, as the dump has none", subject);
    } else if (count > group.max || count < group.min)
      notes.add("their size in that time left the limits that they have in groups.yaml", subject);
  }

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
    },
  };
}
