import type { V1NodeSelectorTerm, V1Pod, V1PodSpec, V1Toleration } from "@kubernetes/client-node";
import type { Json, Named, With } from "./model.js";
import type { OwnerReference } from "./node.js";

export type Toleration = Json<V1Toleration>;
export type SelectorTerm = Json<V1NodeSelectorTerm>;
export type PodSpec = Json<V1PodSpec>;
export type Pod = With<Named<V1Pod>, "spec">;

export function requiredTerms(spec: Pick<PodSpec, "affinity">): SelectorTerm[] {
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
