import { groupBy } from "../../../base/order.js";
import { keys } from "../../../cloud/config/keys.js";
import type { PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import { isBeingRemoved } from "../history/removals.js";
import { entryOf } from "../history/tallies.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { failedRemovalReason } from "./failed-removal.js";
import { placeMisfits } from "./fit.js";
import { liveNodes } from "./growth.js";
import { labelsOf } from "./node-labels.js";
import { createClashFinder, namespaceOf } from "./repulsion.js";
import type { Clash } from "./repulsion.js";
import { createShortageFinder } from "./shortage.js";
import { reaches, tiedVolumesOf } from "./volumes.js";
import type { TiedVolume } from "./volumes.js";

/** Where a pod could go from its node. A node is ruled out only for certain, so there may be less room than this, and never more. */
export interface Room {
  /** Whether another node has room for it, the labels and taints that it needs, and access to its volumes. */
  exists: boolean;
  /** All such nodes, its own among them. */
  fitting: () => NodeLife[];
  /** The first of those that anti-affinity leaves, and that passes the test. */
  find: (test?: (other: NodeLife) => boolean) => NodeLife | undefined;
  /** An anti-affinity that has ruled a node out. */
  clash: () => Clash | undefined;
  /** What the other nodes that it may use are short of. Undefined if it may use none. */
  shortage: () => string | undefined;
}
export type RoomFinder = (pod: PodLife, node?: NodeLife) => Room;

/** With `guests` on it too. */
export const hasRoom = ({ pods, requested, allocatable }: NodeLife, guests: PodShape[]): boolean =>
  pods.size + guests.length <= (allocatable.pods ?? Infinity) &&
  Object.keys(guests.at(-1)?.requests ?? {}).every(
    (name) =>
      guests.reduce((sum, { requests }) => sum + (requests[name] ?? 0), requested[name] ?? 0) <=
      (allocatable[name] ?? 0) + 1e-6,
  );

/** Returns a search that draws no more items than it needs, and each only once. */
function searchOf<Item>(items: Iterator<Item>): (test: (item: Item) => boolean) => Item | undefined {
  const drawn: Item[] = [];
  return (test) => {
    const known = drawn.find(test);
    if (known) return known;
    for (let next = items.next(); !next.done; next = items.next()) {
      drawn.push(next.value);
      if (test(next.value)) return next.value;
    }
    return undefined;
  };
}

/** Works each kind of pod out once, for the cluster as it is now. */
export function createRoomFinder(history: History): RoomFinder {
  const { cluster, run } = history;
  const live = liveNodes(history);
  // A node whose drains fail is closed only for the length of each attempt.
  const open = live.filter(
    (node) =>
      node.isReady &&
      (isBeingRemoved(node)
        ? failedRemovalReason(history, node)
        : !node.taints.includes("node.kubernetes.io/unschedulable")),
  );
  const byPlace = [
    ...groupBy(open, ({ group, place, taints }) => `${group} ${place} ${taints.join()}`).values(),
  ];
  const clashesOf = createClashFinder(
    live.flatMap(({ pods }) => [...pods]).filter(({ isExpendable }) => !isExpendable),
  );
  const domainOf = (node: NodeLife, key: string): string | undefined =>
    key === "kubernetes.io/hostname" ? node.name : labelsOf(history, node)?.[key];

  function* usable(shape: PodShape, volumes: TiedVolume[]): Generator<NodeLife> {
    // What names a single node is not among its group's labels.
    const namesNodes = /hostname|matchFields/.test(JSON.stringify([shape.nodeSelector, shape.terms]));
    for (const nodes of byPlace) {
      const [{ group: id = "", taints }] = nodes;
      const group = cluster.groups.get(id);
      const labels = labelsOf(history, nodes[0]);
      const isGone = ({ key }: { key: string }): boolean =>
        key === keys.providerTaint || !taints.includes(key);
      if (
        group &&
        labels &&
        !namesNodes &&
        placeMisfits(shape, { ...group, labels }, run.partitions, isGone).length > 0
      )
        continue;
      const isReached = ({ name }: NodeLife): boolean =>
        !labels || volumes.every((volume) => reaches(volume, { ...labels, [keys.hostname]: name }));
      yield* volumes.length > 0 ? nodes.filter(isReached) : nodes;
    }
  }

  function survey(pod: PodLife, volumes: TiedVolume[]): (own: NodeLife | undefined) => Room {
    function* fitting(): Generator<NodeLife> {
      for (const node of usable(pod.shape, volumes)) if (hasRoom(node, [pod.shape])) yield node;
    }
    let met: Clash | undefined;
    /** `unless` is the one node whose pods close it, and which is no obstacle to its own drain. */
    function* allowed(): Generator<{ node: NodeLife; unless?: NodeLife }> {
      const clashes = clashesOf(pod).map((clash) => ({
        clash,
        byDomain: groupBy(new Set(clash.pods.flatMap(({ node }) => node ?? [])), (node) =>
          domainOf(node, clash.topologyKey),
        ),
      }));
      for (const node of fitting()) {
        const closers = new Set<NodeLife>();
        for (const { clash, byDomain } of clashes) {
          const domain = domainOf(node, clash.topologyKey);
          const there = (domain !== undefined && byDomain.get(domain)) || [];
          if (there.length > 0) met ??= clash;
          for (const closer of there.slice(0, 2)) closers.add(closer);
        }
        const [unless, second] = closers;
        if (!second && unless !== node) yield { node, unless };
      }
    }
    const findFitting = searchOf(fitting());
    const findAllowed = searchOf(allowed());
    let findShortage: ReturnType<typeof createShortageFinder> | undefined;
    return (own) => ({
      exists: findFitting((node) => node !== own) !== undefined,
      fitting: () => [...fitting()],
      find: (test = () => true) =>
        findAllowed(({ node, unless = own }) => node !== own && unless === own && test(node))?.node,
      clash: () => met,
      shortage: () =>
        (findShortage ??= createShortageFinder(pod.shape, [...usable(pod.shape, volumes)]))(own),
    });
  }

  const surveys = new Map<PodShape, Map<string, ReturnType<typeof survey>>>();
  return (pod, own) => {
    const alike = entryOf(surveys, pod.shape, () => new Map<string, ReturnType<typeof survey>>());
    const volumes = tiedVolumesOf(history, pod);
    const key = JSON.stringify([namespaceOf(pod), volumes.map(({ terms }) => terms)]);
    return entryOf(alike, key, () => survey(pod, volumes))(own);
  };
}
