import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { keys } from "../../../cloud/config/keys.js";
import { hpaKind, metricsOf, sourceOf } from "../../../kube/hpa.js";
import type { Hpa } from "../../../kube/hpa.js";
import type { KubeNode } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { PlacedNode } from "../workload/placement.js";
import { withRecordedRequests } from "../workload/recorded-requests.js";
import { idOf } from "../workload/workload.js";
import type { ImportedGroup } from "./groups.js";
import type { NodeFacts } from "./node-facts.js";
import type { PastLoads } from "./past-workloads.js";

/** What a scenario starts with. */
export interface Start {
  groups: ImportedGroup[];
  objects: KubeObject[];
  podsByNode: Map<string, PlacedNode["pods"]>;
}

/** So many nodes of a group. Their zone and type are not always known. */
export interface Wish {
  zone?: string;
  type?: string;
  count: number;
}

const idOfObject = ({ kind, metadata: { namespace, name } }: KubeObject): string =>
  idOf({ kind, namespace, name });

/** It keeps the dump's nodes that have most pods, and adds empty ones if those are too few. */
export function resizedGroup(
  group: ImportedGroup,
  wishes: Wish[],
  podsByNode: Start["podsByNode"],
): ImportedGroup {
  // A StatefulSet's pod may be tied to its zone.
  const weightOf = ({ metadata }: KubeNode): number =>
    sumOf(podsByNode.get(metadata.name) ?? [], ({ count, ordinal }) =>
      ordinal === undefined ? count : 1000,
    );
  const places = group.machines.flatMap((machine) =>
    [...machine.zones].map(([zone, nodes]) => ({
      machine,
      zone,
      left: nodes.toSorted((a, b) => weightOf(a) - weightOf(b)),
      kept: [] as KubeNode[],
    })),
  );
  type Place = (typeof places)[number];
  const promiseOf = ({ left, kept, machine }: Place): number => {
    const next = left.at(-1);
    return next ? weightOf(next) : machine.isOdd ? -Infinity : -1 - kept.length;
  };
  let added = 0;
  for (const { zone, type, count } of wishes) {
    const fitting = [
      (place: Place): boolean => place.machine.labels[keys.instanceType] === type,
      (place: Place): boolean => place.zone === zone,
    ].reduce((left, test) => (left.some(test) ? left.filter(test) : left), places);
    for (let done = 0; done < count; done++) {
      const best = fitting.reduce((a, b) => (promiseOf(b) > promiseOf(a) ? b : a));
      best.kept.push(best.left.pop() ?? { metadata: { name: `${group.id}-earlier-${++added}` } });
    }
  }
  const nodes = places.flatMap(({ kept }) =>
    kept.map((node): NodeFacts => ({ states: [], isUnready: false, ...node })),
  );
  const machines = [...groupBy(places, ({ machine }) => machine)]
    // An odd one's capacity is its nodes, and none would be no limit.
    .filter(([{ isOdd }, own]) => !isOdd || own.some(({ kept }) => kept.length > 0))
    .map(([machine, own]) => ({ ...machine, zones: new Map(own.map(({ zone, kept }) => [zone, kept])) }));
  const isFixed = group.min === group.max && group.min === group.nodes.length;
  return { ...group, nodes, machines, ...(isFixed && { min: nodes.length, max: nodes.length }) };
}

/** Takes a workload's surplus evenly off the nodes that stay. The scheduler places the pods that it lacks. */
function trimmed(
  podsByNode: Start["podsByNode"],
  groups: ImportedGroup[],
  sizes: Map<string, number>,
): Start["podsByNode"] {
  const copies = groups
    .flatMap(({ nodes }) => nodes)
    .map(({ metadata: { name } }) => [name, structuredClone(podsByNode.get(name) ?? [])] as const);
  const gone = new Set<object>();
  for (const [workload, all] of groupBy(
    copies.flatMap(([, rows]) => rows),
    (row) => row.workload,
  )) {
    const size = sizes.get(workload);
    if (size === undefined) continue;
    let rows = all.filter(({ ordinal = 0 }) => ordinal < size).sort((a, b) => b.count - a.count);
    for (const row of all) if ((row.ordinal ?? 0) >= size) row.count = 0;
    for (let surplus = sumOf(rows, ({ count }) => count) - size; surplus > 0;) {
      for (const row of rows.slice(0, surplus)) [row.count, surplus] = [row.count - 1, surplus - 1];
      rows = rows.filter(({ count }) => count > 0);
    }
    for (const row of all) if (row.count === 0) gone.add(row);
  }
  return new Map(copies.map(([name, rows]) => [name, rows.filter((row) => !gone.has(row))]));
}

/** The workloads at their sizes of that time, on these groups. */
export function rewound({ objects, podsByNode }: Start, groups: ImportedGroup[], loads: PastLoads): Start {
  const sizes = new Map([...loads.sizes].map(([object, size]) => [idOfObject(object), size]));
  const decided = new Set(loads.traffic.map(({ object }) => idOfObject(object)));
  function targetOf(hpa: KubeObject): string {
    const { kind = "", name = "" } = (hpa as Hpa).spec?.scaleTargetRef ?? {};
    return idOf({ kind, name, namespace: hpa.metadata.namespace });
  }
  const leftOut = objects.filter((object) => object.kind === hpaKind && !decided.has(targetOf(object)));
  const sizedByRequests = new Set(
    leftOut
      .filter((hpa) =>
        metricsOf(hpa as Hpa).some((metric) => sourceOf(metric).target?.type === "Utilization"),
      )
      .map(targetOf),
  );
  const kept = objects.flatMap((own): KubeObject[] => {
    if (own.kind === hpaKind) return decided.has(targetOf(own)) ? [own] : [];
    const object = sizedByRequests.has(idOfObject(own)) ? withRecordedRequests(own) : own;
    const replicas = loads.sizes.get(own);
    if (replicas === undefined) return [object];
    return object.spec?.replicas === undefined ? [] : [{ ...object, spec: { ...object.spec, replicas } }];
  });
  return { groups, objects: kept, podsByNode: trimmed(podsByNode, groups, sizes) };
}
