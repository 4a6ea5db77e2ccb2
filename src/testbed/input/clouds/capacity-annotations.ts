import type { Fields } from "../../../base/yaml.js";
import type { Metadata } from "../../../kube/model.js";

/** The node that a group of Cluster API describes in its annotations, in order to scale from zero. */
export function nodeFromCapacityAnnotations({
  kind,
  metadata,
}: {
  kind: string;
  metadata: Metadata;
}): Fields | undefined {
  const said = (key: string): string | undefined =>
    metadata.annotations?.[`capacity.cluster-autoscaler.kubernetes.io/${key}`];
  if (!/^Machine(Deployment|Set|Pool)$/.test(kind) || !said("cpu") || !said("memory")) return undefined;
  const list = (key: string): string[] =>
    said(key)
      ?.split(",")
      .map((each) => each.trim())
      .filter(Boolean) ?? [];
  const taints = list("taints").map((text) => {
    const [, key, value, effect] = /^([^=:]+)(?:=([^:]*))?:(.*)$/.exec(text) ?? [];
    return { key, value, effect };
  });
  const labels = {
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": "amd64",
    ...Object.fromEntries(list("labels").map((text) => text.split("=") as [string, string])),
  };
  const allocatable = {
    cpu: said("cpu"),
    memory: said("memory"),
    pods: said("maxPods") ?? "110",
    ...(said("ephemeral-disk") && { "ephemeral-storage": said("ephemeral-disk") }),
    ...(said("gpu-count") && { [said("gpu-type") ?? "nvidia.com/gpu"]: said("gpu-count") }),
  };
  return { metadata: { name: metadata.name, labels }, spec: { taints }, status: { allocatable } };
}
