import type { Fields } from "../../../base/yaml.js";
import { InputError } from "../../../base/errors.js";
import { keys } from "../../../cloud/config/keys.js";
import { parseNode } from "../../../cloud/config/template.js";
import type { Metadata } from "../../../kube/model.js";
import { isReady } from "../../../kube/node.js";
import type { KubeNode } from "../../../kube/node.js";
import type { NodeState } from "../workload/placement.js";

export interface NodeFacts extends KubeNode {
  states: NodeState[];
  isUnready: boolean;
}

const groupingAnnotation =
  /^cluster\.x-k8s\.io\/owner-|^machine\.openshift\.io\/machine$|pool-?id$|^cluster-autoscaler\.kwok\.nodegroup\/name$|^kwok-grpc-provider\/price/;

export function essentialNode(value: unknown, source: string, groupBy: string | undefined): NodeFacts {
  const { metadata, spec, status } = value as KubeNode & { spec?: { unschedulable?: unknown } };
  const { name, labels, annotations = {} } = metadata;
  const kept = Object.entries(annotations).filter(([key]) => groupingAnnotation.test(key) || key === groupBy);
  const where = `${source}: Node ${name}`;
  const node = parseNode(
    {
      metadata: { name, labels, annotations: Object.fromEntries(kept) },
      spec,
      status: { allocatable: status?.allocatable ?? status?.capacity ?? {}, capacity: status?.capacity },
    },
    where,
  );
  if (spec?.providerID !== undefined && typeof spec.providerID !== "string")
    throw new InputError(`${where}: spec.providerID: write text.`);
  const states: NodeState[] = [];
  if (/^(true|yes|on)$/i.test(String(spec?.unschedulable))) states.push("cordoned");
  if (annotations[keys.scaleDownDisabled] === "true") states.push("scale-down-disabled");
  return {
    ...node,
    spec: { taints: node.spec?.taints ?? [], providerID: spec?.providerID },
    states,
    isUnready: status?.conditions !== undefined && !isReady(value as KubeNode),
  };
}

/** Fargate and its like make a node for each pod, which no autoscaler sees as a group. */
export const isServerless = ({ metadata: { labels = {} } }: KubeNode): boolean =>
  labels["eks.amazonaws.com/compute-type"] === "fargate" || labels.type === "virtual-kubelet";

/** The node that a group of Cluster API describes in its annotations, so as to scale from zero. */
export function machineShape({ kind, metadata }: { kind: string; metadata: Metadata }): Fields | undefined {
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
