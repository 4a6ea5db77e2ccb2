import type { Condition, Metadata, StringMap } from "../config/node.js";
import type { PodResources } from "../fleet/pod-requests.js";

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
}

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface SelectorTerm {
  matchExpressions?: Requirement[];
  matchFields?: Requirement[];
}

export interface PodSpec extends PodResources {
  nodeName?: string;
  nodeSelector?: StringMap;
  tolerations?: Toleration[];
  terminationGracePeriodSeconds?: number;
  affinity?: {
    nodeAffinity?: {
      requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: SelectorTerm[] };
    };
  };
}

export interface Pod {
  metadata: Metadata;
  spec: PodSpec;
  status?: { phase?: string; conditions?: Condition[] };
}

export function requiredTerms(spec: PodSpec): SelectorTerm[] {
  const terms =
    spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return terms?.length ? terms : [{}];
}

/** Such a pod follows a node, and never asks for one. */
export function isDaemonPod({ metadata }: Pod): boolean {
  return metadata.ownerReferences?.some(({ kind }) => kind === "DaemonSet") ?? false;
}
