import { lastPart } from "../../../autoscaler/group-names.js";
import { keys } from "../../../cloud/config/keys.js";
import type { KubeNode } from "../../../kube/node.js";

export const gkePoolKey = "cloud.google.com/gke-nodepool";
const kopsKey = "kops.k8s.io/instancegroup";
const ownerKey = "cluster.x-k8s.io/owner-name";

/** Where kwok, EKS, eksctl, GKE, AKS, kops and Cluster API name a node's pool. */
export const poolKeys = [
  keys.group,
  "eks.amazonaws.com/nodegroup",
  "alpha.eksctl.io/nodegroup-name",
  gkePoolKey,
  "kubernetes.azure.com/agentpool",
  "agentpool",
  kopsKey,
  "cluster.x-k8s.io/deployment-name",
  ownerKey,
];

/** A machine, and a MachineSet, is named after what it belongs to, with a random ending. */
export const stemOf = (name: string): string => name.replace(/-[a-z0-9]+$/, "");

export function poolOf(
  { metadata: { labels = {}, annotations = {} } }: KubeNode,
  groupBy?: string,
): string | undefined {
  const key = (groupBy ? [groupBy] : poolKeys).find((each) => labels[each] || annotations[each]);
  const name = key && (labels[key] || annotations[key]);
  const owner = key === ownerKey ? annotations["cluster.x-k8s.io/owner-kind"] : undefined;
  if (owner?.endsWith("ControlPlane")) return undefined;
  return name && owner === "MachineSet" ? stemOf(name) : name;
}

export const machineNameOf = ({ metadata, spec }: KubeNode): string =>
  spec?.providerID?.startsWith("gce://") ? lastPart(spec.providerID) : metadata.name;

/**
 * A node belongs to a group if the two have a mark in common. A node's come in ranks, the surest first: what the
 * cloud says of the machine, then its pool, and then its name alone.
 */
export function marksOfNode(node: KubeNode, groupBy: string | undefined): string[][] {
  const { name, labels = {}, annotations = {} } = node.metadata;
  const scaleSet =
    /\/virtualMachineScaleSets\/([^/]+)/i.exec(node.spec?.providerID ?? "")?.[1] ??
    /^(.*-vmss)[0-9a-z]{6}$/.exec(name)?.[1];
  const ids = Object.entries({ ...labels, ...annotations }).filter(([key]) => /pool-?id$/.test(key));
  const machine = annotations["machine.openshift.io/machine"];
  const pools = [
    poolOf(node),
    annotations[ownerKey],
    machine && stemOf(lastPart(machine)),
    groupBy && poolOf(node, groupBy),
  ];
  const mark = (kind: string, value: string | undefined): string[] => (value ? [`${kind} ${value}`] : []);
  return [
    [
      ...mark("id", scaleSet?.toLowerCase()),
      ...ids.flatMap(([, id]) => mark("id", id.toLowerCase())),
      ...mark("id", labels[keys.poolKind] === "NodePool" ? `nodepool/${labels[keys.pool]}` : undefined),
      ...mark("instance group", stemOf(machineNameOf(node))),
    ],
    ...pools.map((pool) => mark("pool", pool)),
    mark("kops", labels[kopsKey]),
    pools.some(Boolean) ? [] : mark("pool", stemOf(name)),
  ];
}

/** The pools that a group's name can mean, by its cloud's naming rule. With the ending that the cloud adds, that is one. */
export function poolsNamedBy(name: string): string[] {
  const exact =
    /^eks-(.+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name) ??
    /^eksctl-.+?-nodegroup-(.+)-NodeGroup-\w+$/.exec(name) ??
    /^aks-([a-z0-9]+)-\d+-vmss$/.exec(name) ??
    /^Machine\w+\/[^/]+\/(.+)$/.exec(name);
  if (exact?.[1]) return [exact[1]];
  const [, stack] = /^eksctl-.+?-nodegroup-(.+)$/.exec(name) ?? [];
  if (stack) return [stack.replace(/-\w+$/, ""), stack];
  const pools: string[] = [];
  const ending = /-[0-9a-f]{4,12}$/;
  for (let rest = /^eks-(.+)/.exec(name)?.[1] ?? ""; ending.test(rest);)
    pools.push((rest = rest.replace(ending, "")));
  return pools;
}

/** The name that the machines of a GCE instance group begin with. */
export const instanceGroupOf = (name: string): string | undefined =>
  /\/instanceGroup|-grp$/.test(name) ? lastPart(name).replace(/-grp$/, "") : undefined;

export const zoneNamedBy = (name: string): string | undefined => /\/zones\/([^/]+)\//.exec(name)?.[1];

export const marksOfGroup = (name: string): string[] => [
  `id ${name.toLowerCase()}`,
  `instance group ${instanceGroupOf(name) ?? "/"}`,
  ...[name, ...poolsNamedBy(name)].map((pool) => `pool ${pool}`),
  ...(name.includes(".") ? [`kops ${name.split(".")[0]}`] : []),
];
