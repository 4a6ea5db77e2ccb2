import { parseQuantity } from "../../../base/quantity.js";
import { sumOf } from "../../../base/sum.js";
import type { StringMap } from "../../../kube/node.js";
import { lastingContainers, requestsOf } from "../../../kube/pod-requests.js";
import type { Resources } from "../../../kube/pod-requests.js";
import type { Pod } from "../../../kube/pod.js";
import type { Requirement } from "../../../kube/selector.js";
import { holds } from "../../../kube/selector.js";
import { keyOf } from "../../../kube/watch.js";

export interface IndexedPod {
  id: string;
  name: string;
  namespace: string;
  labels: StringMap;
  /** In cores. */
  limit: number;
  /** The pod's use is split among them as their requests are. */
  containers: { name: string; share: number; limit: number }[];
}

const limitOf = (resources: Resources | undefined): number =>
  parseQuantity(resources?.limits?.cpu ?? "") || Infinity;

function indexed({ metadata, spec }: Pod): IndexedPod {
  const { name, namespace = "", labels = {} } = metadata;
  const all = lastingContainers(spec).map((each) => ({ ...each, request: requestsOf(each).get("cpu") ?? 0 }));
  const total = sumOf(all, ({ request }) => request);
  const containers = all.map(({ name: own = "", request, resources }) => ({
    name: own,
    share: total > 0 ? request / total : 1 / all.length,
    limit: limitOf(resources),
  }));
  return { id: keyOf(metadata), name, namespace, labels, limit: limitOf(spec.resources), containers };
}

const labelKeys = ({ namespace, labels }: IndexedPod): string[] =>
  Object.entries(labels).map(([key, value]) => `${namespace} ${key}=${value}`);

/** Live pods by their labels, as each HPA asks for its own every 15 s. */
export class PodIndex {
  private readonly byId = new Map<string, IndexedPod>();
  private readonly byLabel = new Map<string, Set<IndexedPod>>();

  add(pod: Pod): void {
    const entry = indexed(pod);
    this.byId.set(entry.id, entry);
    for (const key of labelKeys(entry))
      this.byLabel.set(key, (this.byLabel.get(key) ?? new Set()).add(entry));
  }

  remove(id: string): void {
    const entry = this.byId.get(id);
    if (!entry) return;
    this.byId.delete(id);
    for (const key of labelKeys(entry)) {
      const pods = this.byLabel.get(key);
      if (pods?.delete(entry) && pods.size === 0) this.byLabel.delete(key);
    }
  }

  /** Without a namespace, in all. */
  select(namespace: string | undefined, selector: Requirement[]): IndexedPod[] {
    const [fewest] = selector
      .filter(({ operator, values }) => namespace && operator === "In" && values?.length === 1)
      .map(
        ({ key, values }) => this.byLabel.get(`${namespace} ${key}=${values?.[0]}`) ?? new Set<IndexedPod>(),
      )
      .sort((a, b) => a.size - b.size);
    return [...(fewest ?? this.byId.values())].filter(
      (pod) =>
        pod.namespace === (namespace ?? pod.namespace) && selector.every((each) => holds(each, pod.labels)),
    );
  }
}
