import type { Metadata } from "../../../kube/model.js";
import type { StringMap } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { PodGroup } from "./pod-groups.js";

export interface ManifestParts {
  metadata: Metadata;
  matchLabels: StringMap;
  pod: { metadata: Pick<Metadata, "labels" | "annotations">; spec: Record<string, unknown> };
  claimTemplates: object[];
}

/** The object that makes a pod group's pods. */
export function manifestOf({ kind, pods, job }: PodGroup, parts: ManifestParts): KubeObject {
  const { metadata, matchLabels, pod, claimTemplates } = parts;
  if (kind === "Pod") {
    const annotations = { ...pod.metadata.annotations, ...metadata.annotations };
    return {
      apiVersion: "v1",
      kind,
      metadata: { ...metadata, ...pod.metadata, annotations },
      spec: pod.spec,
    };
  }
  if (job) {
    const spec = { ...job.spec, template: { ...pod, spec: { ...pod.spec, restartPolicy: "Never" } } };
    return {
      apiVersion: "batch/v1",
      kind,
      metadata,
      spec: job.schedule ? { ...job.schedule, jobTemplate: { spec } } : spec,
    };
  }
  const counted = kind === "DaemonSet" ? {} : { replicas: pods.length };
  const stateful =
    kind === "StatefulSet"
      ? { serviceName: metadata.name, podManagementPolicy: "Parallel", volumeClaimTemplates: claimTemplates }
      : {};
  return {
    apiVersion: "apps/v1",
    kind,
    metadata,
    spec: { ...counted, ...stateful, selector: { matchLabels }, template: pod },
  };
}
