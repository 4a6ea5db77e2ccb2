import { lastPart, stemOf } from "../../../autoscaler/group-names.js";
import { keys } from "../../../cloud/config/keys.js";
import type { KubeNode } from "../../../kube/node.js";
import { nodeFromCapacityAnnotations } from "./capacity-annotations.js";
import type { Cloud } from "./cloud.js";
import { eksctlDeclaration } from "./eksctl.js";
import { openShiftDeclaration } from "./openshift.js";

const lowerCase = (text: string): string => text.toLowerCase();

/** Matches the regions of these areas, and their zones, such as us-east-1a or europe-west4-b. */
const zonesIn = (areas: string): RegExp =>
  new RegExp(`^(${areas})(-gov)?-(north|south|east|west|central)+-?\\d+-?[a-z]?$`);

const kwok: Cloud = {
  name: "kwok",
  poolLabels: [keys.group],
  nodeAnnotations: /^cluster-autoscaler\.kwok\.nodegroup\/name$/,
  groupId: {
    ofNode: ({ metadata: { labels = {} } }) =>
      labels[keys.poolKind] === "NodePool" ? `nodepool/${labels[keys.pool]}` : undefined,
    ofGroup: lowerCase,
  },
};

const aws: Cloud = {
  name: "AWS",
  poolLabels: ["eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name"],
  capacityTypeLabels: ["eks.amazonaws.com/capacityType"],
  zoneLabels: ["topology.ebs.csi.aws.com/zone"],
  agentTaints: /^aws-node-termination-handler\/|^eks\.amazonaws\.com\/nodegroup$/i,
  zoneNames: zonesIn("[a-z]{2}"),
  instanceTypes: /^[a-z]{1,3}\d[a-z]{0,4}(-flex)?\.(nano|micro|small|medium|metal|\d*x?large)$/,
  burstableTypes: /^t\d[a-z]?\./,
  armTypes: /^(a1|[a-z]+\dg[a-z]*)\./,
  instanceSizes: {
    pattern: /^([a-z][\w-]*\.)(large|(?:[1-9]\d*)?xlarge)()$/,
    coresOf: (size) => (size === "large" ? 2 : 4 * (Number.parseInt(size) || 1)),
    sizeOf: (cores) => (cores === 2 ? "large" : `${cores === 4 ? "" : cores / 4}xlarge`),
  },
  balancing: {
    provider: "aws",
    scheme: "aws:",
    ignoredLabels: [
      "alpha.eksctl.io/instance-id",
      "alpha.eksctl.io/nodegroup-name",
      "eks.amazonaws.com/nodegroup",
      "k8s.amazonaws.com/eniConfig",
      "lifecycle",
      "topology.ebs.csi.aws.com/zone",
      ["topology.k8s.aws/zone-id", "1.32"],
    ],
  },
  declarationOf: eksctlDeclaration,
  serverless: {
    name: "Fargate",
    nodeLabel: "eks.amazonaws.com/compute-type",
    value: "fargate",
    scheduler: "fargate-scheduler",
  },
  poolsNamedBy(name) {
    const exact =
      /^eks-(.+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.exec(name) ??
      /^eksctl-.+?-nodegroup-(.+)-NodeGroup-\w+$/.exec(name);
    if (exact) return exact.slice(1);
    // Without the whole ending that the cloud adds, the pool's name may stop at any of several dashes.
    const [, stack] = /^eksctl-.+?-nodegroup-(.+)$/.exec(name) ?? [];
    if (stack) return [stack.replace(/-\w+$/, ""), stack];
    const pools: string[] = [];
    const ending = /-[0-9a-f]{4,12}$/;
    for (let rest = /^eks-(.+)/.exec(name)?.[1] ?? ""; ending.test(rest);)
      pools.push((rest = rest.replace(ending, "")));
    return pools;
  },
};

/** The names of an instance group's machines begin with the group's name, less "-grp". */
const gceBaseNameOfGroup = (name: string): string | undefined =>
  /\/instanceGroup|-grp$/.test(name) ? lastPart(name).replace(/-grp$/, "") : undefined;

const gceBaseNameOfNode = ({ metadata, spec }: KubeNode): string =>
  stemOf(spec?.providerID?.startsWith("gce://") ? lastPart(spec.providerID) : metadata.name);

const gke: Cloud = {
  name: "GKE",
  poolLabels: ["cloud.google.com/gke-nodepool"],
  capacityTypeLabels: ["spot", "preemptible", "provisioning"].map((end) => `cloud.google.com/gke-${end}`),
  zoneLabels: ["topology.gke.io/zone"],
  zoneNames: zonesIn("us|me|europe|asia|australia|northamerica|southamerica|africa"),
  instanceTypes: /^[a-z]\d[a-z]?-(standard|high[a-z]{3}|custom|micro|small|medium)(-\d+g?)*$/,
  burstableTypes: /-(micro|small|medium)$/,
  armTypes: /^[a-z]\da-/,
  instanceSizes: { pattern: /^([a-z]\d[a-z]?-(?:standard|highmem|highcpu)-)([1-9]\d*)()$/ },
  balancing: {
    provider: "gce",
    scheme: "gce:",
    ignoredLabels: ["topology.gke.io/zone"],
    isPoolSimilar: true,
  },
  shortNameOf: gceBaseNameOfGroup,
  groupId: { ofNode: gceBaseNameOfNode, ofGroup: gceBaseNameOfGroup },
  zonalGroups: {
    zoneOf: (name) => /\/zones\/([^/]+)\//.exec(name)?.[1],
    familyOf(name) {
      const baseName = gceBaseNameOfGroup(name);
      return baseName?.startsWith("gke-") ? stemOf(baseName) : undefined;
    },
  },
  readAutoDiscovery(flag) {
    const read = (key: string): string | undefined => new RegExp(`[:,]${key}=([^,]+)`).exec(flag)?.[1];
    const prefix = read("namePrefix");
    const limits = { min: Number(read("min") ?? 0), max: Number(read("max")) };
    const groupOf = (node: KubeNode): string | undefined => {
      const name = `${gceBaseNameOfNode(node)}-grp`;
      return prefix && name.startsWith(prefix) ? name : undefined;
    };
    return prefix && limits.max >= limits.min ? { limits, groupOf } : undefined;
  },
};

const aks: Cloud = {
  name: "AKS",
  poolLabels: ["kubernetes.azure.com/agentpool", "agentpool"],
  capacityTypeLabels: ["kubernetes.azure.com/scalesetpriority", "kubernetes.azure.com/priority"],
  zoneLabels: ["topology.disk.csi.azure.com/zone"],
  zoneNames: /^(north|south|east|west|central)+(us|europe|asia)\d?(-\d)?$/,
  instanceTypes: /^Standard_[A-Z]+\d\w*$/,
  burstableTypes: /^Standard_B/,
  armTypes: /^Standard_[A-Z]+\d+[a-z]*p/,
  // Before the third generation, the number in a name is not that of the cores.
  instanceSizes: { pattern: /^(Standard_[DEF])([1-9]\d*)([a-z]*_v[3-9])$/ },
  balancing: {
    provider: "azure",
    scheme: "azure:",
    ignoredLabels: [
      "agentpool",
      "aksEngineVersion",
      "creationSource",
      "kubernetes.azure.com/agentpool",
      "kubernetes.azure.com/consolidated-additional-properties",
      "kubernetes.azure.com/node-image-version",
      "poolName",
      "resourceNameSuffix",
      "topology.disk.csi.azure.com/zone",
    ],
    isPoolSimilar: true,
  },
  poolsNamedBy: (name) => /^aks-([a-z0-9]+)-\d+-vmss$/.exec(name)?.slice(1),
  groupId: {
    ofNode: ({ metadata, spec }) =>
      (
        /\/virtualMachineScaleSets\/([^/]+)/i.exec(spec?.providerID ?? "") ??
        /^(.*-vmss)[0-9a-z]{6}$/.exec(metadata.name)
      )?.[1]?.toLowerCase(),
    ofGroup: lowerCase,
  },
};

const kops: Cloud = {
  name: "kops",
  poolLabels: ["kops.k8s.io/instancegroup"],
  capacityTypeLabels: ["node-role.kubernetes.io/spot-worker"],
  // A group is named POOL.CLUSTER, but any name with a dot looks like that.
  groupId: {
    ofNode: ({ metadata }) => metadata.labels?.["kops.k8s.io/instancegroup"],
    ofGroup: (name) => /^([^.]*)\./.exec(name)?.[1],
    isWeak: true,
  },
};

const ownerName = "cluster.x-k8s.io/owner-name";

const clusterApi: Cloud = {
  name: "Cluster API",
  poolLabels: ["cluster.x-k8s.io/deployment-name", ownerName],
  capacityTypeLabels: ["cluster.x-k8s.io/interruptible", "cluster.x-k8s.io/interruptible-instance"],
  nodeAnnotations: /^cluster\.x-k8s\.io\/owner-/,
  agentTaints: /^node\.cluster\.x-k8s\.io\//i,
  readPool(key, value, annotations) {
    const kind = key === ownerName ? annotations["cluster.x-k8s.io/owner-kind"] : undefined;
    if (kind?.endsWith("ControlPlane")) return undefined;
    return kind === "MachineSet" ? stemOf(value) : value;
  },
  poolAliasOf: ({ metadata }) => metadata.annotations?.[ownerName],
  poolsNamedBy: (name) => /^Machine\w+\/[^/]+\/(.+)$/.exec(name)?.slice(1),
  templateNodeOf: nodeFromCapacityAnnotations,
};

const machineKey = "machine.openshift.io/machine";
const machineSetOf = (machine: string): string => stemOf(lastPart(machine));

const openShift: Cloud = {
  name: "OpenShift",
  poolLabels: [machineKey],
  capacityTypeLabels: ["machine.openshift.io/interruptible", "machine.openshift.io/interruptible-instance"],
  nodeAnnotations: /^machine\.openshift\.io\/machine$/,
  readPool: (_key, machine) => machineSetOf(machine),
  poolAliasOf: ({ metadata }) => machineSetOf(metadata.annotations?.[machineKey] ?? ""),
  declarationOf: openShiftDeclaration,
};

const karpenter: Cloud = {
  name: "Karpenter",
  capacityTypeLabels: ["karpenter.sh/capacity-type"],
  rivalPoolLabels: ["karpenter.sh/nodepool", "karpenter.sh/provisioner-name"],
  agentTaints: /^karpenter\.(sh|k8s\.aws)\//i,
};

/** In order of precedence: of the pool labels that a node has, the earliest record's counts. Clouds go before tools. */
export const clouds: Cloud[] = [kwok, aws, gke, aks, kops, clusterApi, openShift, karpenter];

/** Returns the answer of the first cloud that has an answer. */
export const askClouds = <Answer>(ask: (cloud: Cloud) => Answer | undefined): Answer | undefined =>
  clouds.map(ask).find((answer) => answer !== undefined);
