import { effectiveRequests } from "../../../kube/pod-requests.js";
import type { PodResources } from "../../../kube/pod-requests.js";
import type { KubeObject } from "../../../kube/objects.js";
import { idOf } from "./workload.js";
import type { Workload } from "./workload.js";

/** Holds the requests by which an HPA chose the replicas that a replay gives the workload. */
const annotation = "kwok-grpc-provider/replicas-for-requests";

function requestsText({ spec }: KubeObject): string {
  const requests = effectiveRequests((spec?.template as { spec?: PodResources } | undefined)?.spec ?? {});
  return ["cpu", "memory"].map((name) => `${name}=${Number((requests.get(name) ?? 0).toFixed(3))}`).join(" ");
}

export const withRecordedRequests = (object: KubeObject): KubeObject => ({
  ...object,
  metadata: {
    ...object.metadata,
    annotations: { ...object.metadata.annotations, [annotation]: requestsText(object) },
  },
});

export const hasRecordedRequests = (workload: Workload): boolean =>
  "manifest" in workload && workload.manifest.metadata.annotations?.[annotation] !== undefined;

/** An HPA that goes by utilisation would have chosen other replicas for other requests. Returns a doubt for each such edit. */
export function doubtsOnRequests(workloads: Workload[]): string[] {
  return workloads.flatMap((workload) => {
    if (!("manifest" in workload)) return [];
    const recorded = workload.manifest.metadata.annotations?.[annotation];
    return recorded === undefined || recorded === requestsText(workload.manifest)
      ? []
      : `${idOf(workload)} has the replicas that its HPA chose for other requests, and that HPA is left out. Import it with an HPA on CPU alone, or correct its curve and remove the annotation ${annotation}.`;
  });
}
