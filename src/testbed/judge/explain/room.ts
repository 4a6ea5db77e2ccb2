import { groupBy } from "../../../base/order.js";
import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import { holds } from "../../../kube/selector.js";
import type { PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import { entryOf } from "../history/tallies.js";
import { deletionTaint } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { placeMisfits } from "./fit.js";

/** Where a pod could go from its node. A node is ruled out only for certain, so both lists may be too long, and never too short. */
export interface Room {
  /** Whether another node has room for it, and the labels and taints that it needs. */
  exists: boolean;
  /** Whether one of those is left by anti-affinity, and passes the test. */
  someAllowed: (test?: (other: NodeLife) => boolean) => boolean;
  /** The anti-affinity that rules nodes out: its own, or that of the pod `id`. */
  repellent?: { id: string; topologyKey: string };
}
export type RoomFinder = (pod: PodLife, node: NodeLife) => Room;

type Term = NonNullable<PodShape["antiAffinity"]>[number];
const namespaceOf = ({ id }: PodLife): string => id.split("/")[0] ?? "";
const repels = ({ selector, namespaces }: Term, pod: PodLife): boolean =>
  (!namespaces || namespaces.includes(namespaceOf(pod))) &&
  selector.every((each) => holds(each, pod.shape.labels ?? {}));

/** Undefined for a node that is not the provider's. */
export function labelsOf({ census }: History, node: NodeLife): StringMap | undefined {
  const group = census.groups.get(node.group ?? "");
  return (group?.offerings?.find(({ place }) => place === node.place) ?? group)?.labels;
}

/** Works each kind of pod out once, for the cluster as it is now. */
export function createRoomFinder(history: History): RoomFinder {
  const { census, run } = history;
  const live = [...census.nodes.values()].filter(({ goneAt }) => goneAt === undefined);
  const open = live.filter(
    ({ isReady, taints }) =>
      isReady && !taints.includes(deletionTaint) && !taints.includes("node.kubernetes.io/unschedulable"),
  );
  const byPlace = [
    ...groupBy(open, ({ group, place, taints }) => `${group} ${place} ${taints.join()}`).values(),
  ];
  const residents = [
    ...groupBy(
      live.flatMap(({ pods }) => [...pods]),
      ({ shape }) => shape,
    ).values(),
  ].flatMap((alike) => [...groupBy(alike, namespaceOf).values()]);
  const repelling = residents.filter(([{ shape }]) => shape.antiAffinity);
  const domainOf = (node: NodeLife, key: string): string | undefined =>
    key === "kubernetes.io/hostname" ? node.name : labelsOf(history, node)?.[key];

  function isRightPlace(shape: PodShape, node: NodeLife): boolean {
    const [group, labels] = [census.groups.get(node.group ?? ""), labelsOf(history, node)];
    // What names a single node is not among its group's labels.
    const namesNodes = JSON.stringify([shape.nodeSelector, shape.terms]).match(/hostname|matchFields/);
    if (!group || !labels || namesNodes) return true;
    const isGone = ({ key }: { key: string }): boolean =>
      key === keys.providerTaint || !node.taints.includes(key);
    return placeMisfits(shape, { ...group, labels }, run.partitions, isGone).length === 0;
  }

  const hasRoom = ({ requests }: PodShape, { pods, requested, allocatable }: NodeLife): boolean =>
    pods.size < (allocatable.pods ?? Infinity) &&
    Object.entries(requests).every(
      ([name, amount]) => (requested[name] ?? 0) + amount <= (allocatable[name] ?? 0) + 1e-6,
    );

  function survey(pod: PodLife): {
    fitting: NodeLife[];
    /** `unless` is the one node whose pods close it, and which is no obstacle to its own drain. */
    allowed: { node: NodeLife; unless?: NodeLife }[];
    repellent?: Room["repellent"];
  } {
    const { shape } = pod;
    const fitting = byPlace
      .filter(([node]) => isRightPlace(shape, node))
      .flatMap((nodes) => nodes.filter((node) => hasRoom(shape, node)));
    const clashes = [
      ...(shape.antiAffinity ?? []).flatMap((term) =>
        residents.filter(([other]) => repels(term, other)).map((pods) => ({ id: "", term, pods })),
      ),
      ...repelling.flatMap((pods) =>
        (pods[0].shape.antiAffinity ?? [])
          .filter((term) => repels(term, pod))
          .map((term) => ({ id: pods[0].id, term, pods })),
      ),
    ].map(({ id, term: { topologyKey }, pods }) => ({
      id,
      topologyKey,
      nodesByDomain: groupBy(new Set(pods.flatMap(({ node }) => node ?? [])), (node) =>
        domainOf(node, topologyKey),
      ),
    }));
    let repellent: Room["repellent"];
    const allowed = fitting.flatMap((node) => {
      const closers = new Set<NodeLife>();
      for (const { id, topologyKey, nodesByDomain } of clashes) {
        const domain = domainOf(node, topologyKey);
        const there = (domain !== undefined && nodesByDomain.get(domain)) || [];
        if (there.length > 0) repellent ??= { id, topologyKey };
        for (const closer of there.slice(0, 2)) closers.add(closer);
      }
      const [unless, second] = closers;
      return second || unless === node ? [] : { node, unless };
    });
    return { fitting, allowed, repellent };
  }

  const surveys = new Map<PodShape, Map<string, ReturnType<typeof survey>>>();
  return (pod, own) => {
    const byNamespace = entryOf(surveys, pod.shape, () => new Map<string, ReturnType<typeof survey>>());
    const { fitting, allowed, repellent } = entryOf(byNamespace, namespaceOf(pod), () => survey(pod));
    return {
      exists: fitting.some((node) => node !== own),
      someAllowed: (test = () => true) =>
        allowed.some(({ node, unless = own }) => node !== own && unless === own && test(node)),
      repellent: repellent && { ...repellent, id: repellent.id || pod.id },
    };
  };
}
