import type { V1Container, V1PodSpec, V1ResourceRequirements } from "@kubernetes/client-node";
import { parseAmounts } from "../base/quantity.js";
import type { Amounts } from "../base/quantity.js";
import type { Json } from "./model.js";

export type Resources = Json<V1ResourceRequirements>;
/** The autoscaler sends us only a part of a pod. */
export type Container = Partial<Json<V1Container>>;

export interface PodResources extends Pick<Json<V1PodSpec>, "overhead" | "resources"> {
  containers?: Container[];
  initContainers?: Container[];
}

function combine(into: Amounts, other: Amounts, pick: (a: number, b: number) => number): Amounts {
  for (const [name, amount] of other) into.set(name, pick(into.get(name) ?? 0, amount));
  return into;
}

const sum = (a: number, b: number): number => a + b;

// A limit without a request counts as the request.
export const requestsOf = ({ resources }: Container): Amounts =>
  parseAmounts({ ...resources?.limits, ...resources?.requests });

/** Those that run for as long as the pod does. */
export const lastingContainers = ({ containers = [], initContainers = [] }: PodResources): Container[] => [
  ...containers,
  ...initContainers.filter(({ restartPolicy }) => restartPolicy === "Always"),
];

/** What the scheduler reserves for a pod: init containers run one at a time, beside the sidecars before them. */
export function effectiveRequests(pod: PodResources): Amounts {
  const total: Amounts = new Map();
  const startup: Amounts = new Map();
  for (const container of pod.initContainers ?? []) {
    if (container.restartPolicy === "Always") combine(total, requestsOf(container), sum);
    else combine(startup, combine(requestsOf(container), total, sum), Math.max);
  }
  for (const container of pod.containers ?? []) combine(total, requestsOf(container), sum);
  combine(total, startup, Math.max);

  for (const [name, amount] of parseAmounts(pod.resources?.limits))
    if (!total.has(name)) total.set(name, amount);
  for (const [name, amount] of parseAmounts(pod.resources?.requests)) total.set(name, amount);
  return combine(total, parseAmounts(pod.overhead), sum);
}
