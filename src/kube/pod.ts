import type { Condition, Metadata, OwnerReference, StringMap } from "./node.js";
import type { PodResources } from "./pod-requests.js";
import type { LabelSelector, Requirement } from "./selector.js";

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
  tolerationSeconds?: number;
}

export interface SelectorTerm {
  matchExpressions?: Requirement[];
  matchFields?: Requirement[];
}

interface PodAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: {
    topologyKey: string;
    labelSelector?: LabelSelector;
    namespaces?: string[];
    namespaceSelector?: LabelSelector;
  }[];
}

export interface PodSpec extends PodResources {
  nodeName?: string;
  schedulerName?: string;
  restartPolicy?: string;
  priority?: number;
  schedulingGates?: { name: string }[];
  resourceClaims?: object[];
  volumes?: {
    name: string;
    hostPath?: object;
    emptyDir?: { medium?: string };
    persistentVolumeClaim?: object;
    ephemeral?: object;
  }[];
  topologySpreadConstraints?: { topologyKey: string; whenUnsatisfiable?: string }[];
  nodeSelector?: StringMap;
  tolerations?: Toleration[];
  terminationGracePeriodSeconds?: number;
  affinity?: {
    nodeAffinity?: {
      requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: SelectorTerm[] };
    };
    podAffinity?: PodAffinity;
    podAntiAffinity?: PodAffinity;
  };
}

export interface Pod {
  metadata: Metadata;
  spec: PodSpec;
  status?: { phase?: string; startTime?: string; conditions?: Condition[] };
}

export function requiredTerms(spec: PodSpec): SelectorTerm[] {
  const terms =
    spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return terms?.length ? terms : [{}];
}

export function controllerOf({ metadata }: Pick<Pod, "metadata">): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller, kind }) => controller || kind === "DaemonSet");
}

/** The node that a DaemonSet made this pod for. */
export const daemonsNodeOf = ({ spec }: { spec?: Pick<Pod["spec"], "affinity"> }): string | undefined =>
  spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms?.[0]
    ?.matchFields?.[0]?.values?.[0];
