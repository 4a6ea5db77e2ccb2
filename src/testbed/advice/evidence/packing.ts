import { sumOf } from "../../../base/sum.js";
import type { PodLife } from "../../judge/history/tally.js";
import type { Amounts, Sample, SampledNode } from "./samples.js";

/** Returns what a pod requests: today, or after a change. */
export type RequestsOf = (pod: PodLife) => Amounts;

export const asToday: RequestsOf = ({ shape }) => shape.requests;

export const nodesIn = ({ nodes }: Sample, group: string): SampledNode[] =>
  nodes.filter((node) => node.group === group);

export const podsOn = (nodes: SampledNode[]): PodLife[] =>
  nodes.flatMap(({ pods }) => pods.map(({ pod }) => pod));

/** Returns how many of these nodes their pods would fill with one resource. */
export function nodesFilledBy(resource: string, nodes: SampledNode[], requestsOf: RequestsOf): number {
  const asked = sumOf(podsOn(nodes), (pod) => requestsOf(pod)[resource] ?? 0);
  return (asked * nodes.length) / sumOf(nodes, ({ room }) => room[resource] ?? 0) || 0;
}

/** Returns how many of these nodes their pods would fill, if they could be cut to fit. */
export const nodesFilled = (nodes: SampledNode[], requestsOf: RequestsOf): number =>
  Math.max(0, ...Object.keys(nodes[0]?.room ?? {}).map((name) => nodesFilledBy(name, nodes, requestsOf)));

/** Returns the price of the whole nodes that their pods leave empty, if those could be cut to fit. */
export function slackOf(nodes: SampledNode[], requestsOf: RequestsOf): number {
  const spare = Math.max(0, nodes.length - Math.ceil(nodesFilled(nodes, requestsOf) - 1e-9));
  return (spare * sumOf(nodes, ({ pricePerHour }) => pricePerHour)) / nodes.length || 0;
}

/** Returns the largest share of a node with this much room that such requests take. */
export const shareOf = (requests: Amounts, room: Amounts): number =>
  Math.max(
    0,
    ...Object.entries(requests).map(([name, amount]) => amount / Math.max(0, room[name] ?? 0) || 0),
  );

/** Returns how many nodes with this much room hold the pods, by first fit with the largest first. */
export function nodesToHold(pods: PodLife[], room: Amounts, requestsOf: RequestsOf): number {
  const asks = pods
    .map((pod): Amounts => ({ ...requestsOf(pod), pods: 1 }))
    .map((ask) => ({ ask, share: shareOf(ask, room) }))
    .sort((a, b) => b.share - a.share);
  if ((asks[0]?.share ?? 0) > 1) return Infinity;
  const left: Amounts[] = [];
  let [first, last] = [0, ""];
  for (const { ask } of asks) {
    // No earlier node has room for a pod like the one before.
    if (JSON.stringify(ask) !== last) [first, last] = [0, JSON.stringify(ask)];
    while (first < left.length && shareOf(ask, left[first] ?? {}) > 1 + 1e-9) first++;
    const node = (left[first] ??= { ...room });
    for (const [name, amount] of Object.entries(ask)) node[name] = (node[name] ?? 0) - amount;
  }
  return left.length;
}
