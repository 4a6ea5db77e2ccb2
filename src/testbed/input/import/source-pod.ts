import { keys } from "../../../cloud/config/keys.js";
import type { Metadata } from "../../../kube/model.js";
import type { StringMap } from "../../../kube/node.js";
import type { Container } from "../../../kube/pod-requests.js";
import type { PodSpec } from "../../../kube/pod.js";

/** A pod, or a controller's template. */
export interface RawTemplate {
  metadata?: Partial<Metadata>;
  spec?: Partial<PodSpec>;
}

/** The fields that the scheduler and the autoscaler read, as they are written. Pods that are alike share one. */
export interface SourcePod {
  annotations: StringMap;
  spec: Partial<Omit<PodSpec, "containers" | "initContainers">> &
    Partial<Record<"containers" | "initContainers", Container[]>>;
}

export interface Claim {
  volume: string;
  claim: string;
}

const isRead = (annotation: string): boolean =>
  annotation.startsWith("cluster-autoscaler.kubernetes.io/") ||
  annotation === keys.stopsIn ||
  annotation === keys.runsFor;

const sourceContainer = ({ name, resources, restartPolicy, ports }: Container): Container => ({
  name,
  resources,
  restartPolicy,
  ports: ports?.filter(({ hostPort }) => hostPort),
});

export const sourcePodOf = ({ metadata, spec = {} }: RawTemplate): SourcePod => ({
  annotations: Object.fromEntries(Object.entries(metadata?.annotations ?? {}).filter(([key]) => isRead(key))),
  spec: {
    containers: spec.containers?.map(sourceContainer),
    initContainers: spec.initContainers?.map(sourceContainer),
    resources: spec.resources,
    overhead: spec.overhead,
    resourceClaims: spec.resourceClaims?.map(({ name }) => ({ name })),
    nodeSelector: spec.nodeSelector,
    affinity: spec.affinity,
    tolerations: spec.tolerations,
    topologySpreadConstraints: spec.topologySpreadConstraints,
    volumes: spec.volumes?.filter(({ hostPath, emptyDir, ephemeral }) => hostPath ?? emptyDir ?? ephemeral),
    priority: spec.priority,
    priorityClassName: spec.priorityClassName,
    preemptionPolicy: spec.preemptionPolicy,
    schedulerName: spec.schedulerName,
    schedulingGates: spec.schedulingGates,
    terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds,
  },
});

export const claimsOf = ({ spec }: RawTemplate): Claim[] =>
  (spec?.volumes ?? []).flatMap(({ name, persistentVolumeClaim }) =>
    persistentVolumeClaim ? { volume: name, claim: persistentVolumeClaim.claimName } : [],
  );
