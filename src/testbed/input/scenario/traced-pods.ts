import type { StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { Entry } from "../../run/steps/timetable.js";
import { labelled, pacedAt } from "../workload/manifest.js";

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
  let count = 0;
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
    const key = `${pod.namespace}/${pod.name}`;
    const create: Entry = {
      at: pod.start,
      key,
      begin({ emit, workloads, clock }) {
        emit({ type: "wanted", workload: owner, count: ++count });
        const manifest = manifestOf(pod);
        return () =>
          workloads.objects.create(
            manifest,
            pacedAt(clock.speed, labelled(manifest, workloads.labelsFor(owner))),
            `${options.source}: ${key}`,
          );
      },
    };
    const remove: Entry = {
      at: pod.end,
      key,
      begin({ emit, workloads }) {
        emit({ type: "wanted", workload: owner, count: --count });
        return () => workloads.objects.remove(manifestOf(pod));
      },
    };
    return pod.end === Infinity ? [create] : [create, remove];
  });
}
