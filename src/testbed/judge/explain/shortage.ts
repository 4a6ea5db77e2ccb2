import { sumOf } from "../../../base/sum.js";
import { allOf } from "../../../base/wording.js";
import type { PodShape } from "../../record/events.js";
import type { NodeLife } from "../history/tally.js";
import { amountOf } from "./fit.js";

/** A pod also takes one of a node's places for pods. */
const demandsOf = ({ requests }: PodShape): Record<string, number> => ({ ...requests, pods: 1 });

const freeOn = ({ allocatable, requested, pods }: NodeLife, resource: string): number =>
  resource === "pods"
    ? (allocatable.pods ?? Infinity) - pods.size
    : (allocatable[resource] ?? 0) - (requested[resource] ?? 0);

/** Returns the resources of which the node has too little for all these pods. */
export const shortOn = (node: NodeLife, guests: PodShape[]): string[] =>
  Object.keys(Object.assign({}, ...guests.map(demandsOf)) as object).filter(
    (resource) => sumOf(guests, (guest) => demandsOf(guest)[resource] ?? 0) > freeOn(node, resource) + 1e-6,
  );

export const nameResources = (resources: string[], type?: Intl.ListFormatType): string =>
  allOf(
    resources.map((resource) => (resource === "pods" ? "places for pods" : resource)),
    type,
  );

/** Returns what tells why none of these nodes has room for a pod, when one of them is the pod's own. */
export function createShortageFinder(
  shape: PodShape,
  nodes: NodeLife[],
): (own: NodeLife | undefined) => string | undefined {
  const demands = Object.entries(demandsOf(shape)).map(([resource, asked]) => {
    const ranked = nodes.toSorted((a, b) => freeOn(b, resource) - freeOn(a, resource));
    return { resource, asked, roomiest: ranked.slice(0, 2), fullest: ranked.slice(-2).reverse() };
  });
  return (own) => {
    const otherIn = (two: NodeLife[]): NodeLife | undefined => two.find((node) => node !== own);
    const lacks = (node: NodeLife | undefined, resource: string, asked: number): boolean =>
      node !== undefined && freeOn(node, resource) + 1e-6 < asked;
    if (!otherIn(nodes)) return undefined;
    const onAll = demands.flatMap(({ resource, asked, roomiest }) => {
      const node = otherIn(roomiest);
      if (!node || !lacks(node, resource, asked)) return [];
      if (resource === "pods") return "each has as many pods as it allows";
      const free = amountOf(resource, Math.max(0, freeOn(node, resource)));
      return `${resource} is short, as it asks for ${amountOf(resource, asked)} and none has more than ${free} free`;
    });
    const onSome = demands.filter(({ resource, asked, fullest }) => lacks(otherIn(fullest), resource, asked));
    return (
      onAll.join(", and ") ||
      `each is short of ${nameResources(
        onSome.map(({ resource }) => resource),
        "disjunction",
      )}`
    );
  };
}
