import type { StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { Entry } from "./task.js";

export interface TracedPod {
  name: string;
  namespace: string;
  start: number;
  end: number;
  /** Called when it is due, so that a long trace holds no manifests. */
  template(): { metadata?: { labels?: StringMap; annotations?: StringMap }; spec: Record<string, unknown> };
}

export const tracedKinds = [
  { apiVersion: "v1", kind: "Pod" },
  { apiVersion: "apps/v1", kind: "ReplicaSet" },
];

/** The entries that make and remove one owner's pods. An evictable one is a ReplicaSet of one, so that it comes back. */
export function podEntries(
  owner: string,
  pods: TracedPod[],
  options: { isEvictable: boolean; source: string },
): Entry[] {
  function manifestOf(pod: TracedPod): KubeObject {
    const { name, namespace } = pod;
    const { metadata, spec } = pod.template();
    if (!options.isEvictable)
      return { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name, namespace }, spec };
    const matchLabels = { "kwok-grpc-provider/row": name.slice(-63).replace(/^\W+/, "") };
    const template = {
      metadata: { ...metadata, labels: { ...metadata?.labels, ...matchLabels } },
      spec: { ...spec, restartPolicy: "Always" },
    };
    return {
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: { name, namespace },
      spec: { replicas: 1, selector: { matchLabels }, template },
    };
  }
  return pods.flatMap((pod) => {
    const about = {
      key: `${pod.namespace}/${pod.name}`,
      owner,
      source: options.source,
      manifest: () => manifestOf(pod),
    };
    const start: Entry = { ...about, at: pod.start, do: "start-pod" };
    return pod.end === Infinity ? [start] : [start, { ...about, at: pod.end, do: "end-pod" }];
  });
}
