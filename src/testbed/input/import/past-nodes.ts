import { sumOf } from "../../../base/sum.js";
import { lastPart } from "../../../autoscaler/group-names.js";
import { InputError } from "../../../base/errors.js";
import { groupBy } from "../../../base/order.js";
import { formatDate } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import { endOf, timeAt } from "../prometheus/period.js";
import { seriesLabelOf } from "../prometheus/queries.js";
import type { Past, Recording, Track } from "../prometheus/recording.js";
import type { ObservedRow } from "../trace/observed-file.js";
import { poolKeys } from "./evidence.js";
import type { ImportedGroup } from "./groups.js";
import type { Inventory } from "./inventory.js";
import type { Names } from "./names.js";
import type { Notes } from "./notes.js";

/** Some of the real cluster's nodes over time. All its names are those of the output, and a group of "" is the total. */
export interface Share {
  group: string;
  zone?: string;
  type?: string;
  values: Float32Array;
}

export interface PastNodes {
  recording: Recording;
  shares: Share[];
}

export const poolKeysFor = (key: string | undefined): string[] => (key ? [key] : poolKeys);

/** Undefined unless the labels tell every group from the others. */
function byLabels(
  tracks: Track[],
  groups: ImportedGroup[],
  allKeys: string[],
  names: Names,
): Share[] | undefined {
  const recorded = allKeys.filter((key) => tracks.some(({ labels }) => labels[seriesLabelOf(key)]));
  if (tracks.length === 0 || (recorded.length === 0 && groups.length > 1)) return undefined;
  const poolIn = (labels: StringMap, spell = (key: string): string => key): string | undefined =>
    recorded.map((key) => labels[spell(key)]).find(Boolean);
  const members = groups.flatMap((group) => {
    const pools = group.nodes.map(({ metadata }) => poolIn(metadata.labels ?? {}));
    return [...new Set(pools.length > 0 ? pools : [group.pool])].map((pool) => ({ pool, group }));
  });
  const byPool = groupBy(members, ({ pool }) => pool);
  const shares = tracks.map(({ labels, values }): Share | undefined => {
    const [zone, type] = [keys.zone, keys.instanceType].map((key) => {
      const value = labels[seriesLabelOf(key)];
      return value && names.value(key, value);
    });
    const pool = poolIn(labels, seriesLabelOf);
    const tests = [
      ({ machines }: ImportedGroup): boolean => machines.some(({ zones }) => zones.has(zone ?? "")),
      ({ machines }: ImportedGroup): boolean =>
        machines.some((each) => each.labels[keys.instanceType] === type),
    ];
    const [group, rival] = tests.reduce(
      (left, test) => (left.some(test) ? left.filter(test) : left),
      byPool.get(pool)?.map((each) => each.group) ?? [],
    );
    const foreign = pool === undefined ? "no-pool" : names.of("group", pool);
    return rival ? undefined : { group: group?.id ?? foreign, zone, type, values };
  });
  return shares.every((share) => share !== undefined) ? shares : undefined;
}

/** Undefined unless some series is of a group of the dump's. */
function byTargets({ period, targets }: Past, groups: ImportedGroup[], names: Names): Share[] | undefined {
  const ids = new Map(groups.map(({ cloudName, id }) => [lastPart(cloudName), id]));
  const named = targets.tracks.map(({ labels, values }) => ({
    name: lastPart(labels.node_group ?? ""),
    values,
  }));
  const lacking = groups.filter(({ cloudName }) => !named.some(({ name }) => name === lastPart(cloudName)));
  // Only a group that the autoscaler does not scale may have no series.
  if (lacking.length === groups.length || lacking.some(({ min, max }) => min !== max)) return undefined;
  return [
    ...named.map(({ name, values }) => ({ group: ids.get(name) ?? names.of("group", name), values })),
    ...lacking.map(({ id, nodes }) => ({
      group: id,
      values: new Float32Array(period.points).fill(nodes.length),
    })),
  ];
}

/** From the first of three sources that has them. */
export function pastNodes(
  past: Past,
  groups: ImportedGroup[],
  inventory: Inventory,
  names: Names,
): PastNodes {
  const allKeys = poolKeysFor(inventory.groupBy);
  const labelled = byLabels(past.nodes.tracks, groups, allKeys, names);
  if (labelled) return { recording: past.nodes, shares: labelled };

  const used = allKeys.filter((key) =>
    [...inventory.nodes.values()].some(({ metadata }) => metadata.labels?.[key]),
  );
  const allowed = [...used.map((key) => names.key(key)), keys.zone, keys.instanceType];
  const fix = `kube_node_labels does not tell the groups apart; give kube-state-metrics --metric-labels-allowlist=nodes=[${allowed.join(",")}]`;
  const targeted = byTargets(past, groups, names);
  if (targeted) {
    inventory.notes.add(
      `the nodes are the autoscaler's targets, which also count those that boot, and other groups are taken to have kept their size, as ${fix}`,
    );
    return { recording: past.targets, shares: targeted };
  }
  const other =
    "or scrape cluster_autoscaler_node_group_target_count, which the autoscaler has with --emit-per-nodegroup-metrics";
  if (past.total.tracks.length === 0)
    throw new InputError(
      `no query found the nodes from ${formatDate(past.period.from)} to ${formatDate(endOf(past.period))}. kube_node_info is missing, and needs nodes in the --resources of kube-state-metrics. ${fix}; ${other}.`,
    );
  inventory.notes.add(
    `only the total of nodes is known, and the groups start in the dump's proportions, as ${fix}; ${other}`,
  );
  return { recording: past.total, shares: past.total.tracks.map(({ values }) => ({ group: "", values })) };
}

/** Its nodes at each moment. A group with a minimum that has none between two times with some has lost its series. */
function countsOf(shares: Share[], points: number, hasMinimum: boolean): Float32Array {
  const counts = new Float32Array(points).map((_, index) =>
    Math.round(sumOf(shares, ({ values }) => values[index] || 0)),
  );
  const [first, last] = [counts.findIndex(Boolean), counts.findLastIndex(Boolean)];
  return counts.map((count, index) =>
    hasMinimum && count === 0 && index > first && index < last ? NaN : count,
  );
}

/** A row where a count changes, and for each group at the start and at the end. A hole in any of the `sources` is one in it. */
export function observedRows(
  { recording: { period }, shares }: PastNodes,
  groups: ImportedGroup[],
  sources: Recording[],
  notes: Notes,
): ObservedRow[] {
  const byGroup = groupBy(shares, ({ group }) => group);
  const minima = new Map(groups.map(({ id, min }) => [id, min]));
  const ids = byGroup.has("") ? [""] : [...new Set([...minima.keys(), ...byGroup.keys()])];
  const rows: ObservedRow[] = [];
  for (const group of ids) {
    let last: number | undefined;
    for (const [index, count] of countsOf(
      byGroup.get(group) ?? [],
      period.points,
      Boolean(minima.get(group)),
    ).entries()) {
      const isWhole = sources.every((each) => each.isWholeAt(index));
      if (isWhole && Number.isNaN(count))
        notes.add("their nodes are missing from some answers, where the model is not checked", {
          kind: "written group",
          name: group,
        });
      const nodes = isWhole && count >= 0 ? count : undefined;
      if (index === 0 || index === period.points - 1 || nodes !== last)
        rows.push({ at: timeAt(period, index), group, nodes });
      last = nodes;
    }
  }
  return rows.sort((a, b) => a.at - b.at);
}
