import { InputError } from "../../../base/errors.js";
import { formatQuantity, parseQuantity } from "../../../base/quantity.js";
import { sumOf } from "../../../base/sum.js";
import { lastingContainers, requestsOf } from "../../../kube/pod-requests.js";
import type { Container, PodResources } from "../../../kube/pod-requests.js";
import type { UsedResource } from "../../record/events.js";

export const requestOf = (container: Container, resource: UsedResource): number =>
  requestsOf(container).get(resource) ?? 0;

/** Returns what the containers request together once the pod has started. */
export const lastingRequestOf = (pod: PodResources, resource: UsedResource): number =>
  sumOf(lastingContainers(pod), (each) => requestOf(each, resource));

/** Returns the container that requests most. The others are likely to be sidecars, which no manifest of the user's holds. */
export const mainContainerOf = ({ containers = [] }: PodResources, resource: UsedResource): Container =>
  containers.toSorted((a, b) => requestOf(b, resource) - requestOf(a, resource))[0] ?? {};

function setRequest(owner: Pick<Container, "resources">, resource: UsedResource, amount: number): void {
  const { requests, limits } = owner.resources ?? {};
  const text = formatQuantity(resource, amount);
  // The API server refuses a request above its limit.
  const isPastLimit = amount > (parseQuantity(String(limits?.[resource])) ?? Infinity);
  owner.resources = {
    ...owner.resources,
    requests: { ...requests, [resource]: text },
    ...(isPastLimit && { limits: { ...limits, [resource]: text } }),
  };
}

/** Changes the pod, so that it requests `amount` in all. The difference goes to its main container. */
export function setPodRequest(
  pod: PodResources,
  resource: UsedResource,
  amount: number,
  source: string,
): void {
  const main = mainContainerOf(pod, resource);
  const others = lastingRequestOf(pod, resource) - requestOf(main, resource);
  if (amount < others - 1e-9)
    throw new InputError(
      `${source}: the pod's other containers already request ${formatQuantity(resource, others)}; write that or more.`,
    );
  setRequest(main, resource, Math.max(0, amount - others));
  if (pod.resources?.requests?.[resource] !== undefined) setRequest(pod, resource, amount);
}
