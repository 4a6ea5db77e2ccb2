import { z } from "zod";
import { check } from "../../../base/schema.js";
import { keys } from "../../../cloud/config/keys.js";
import { taintEffects } from "../../../kube/node.js";
import type { KubeNode } from "../../../kube/node.js";
import type { Declaration, DeclaredGroup, DumpedObject } from "./cloud.js";
import { ec2Resources } from "./ec2-types.js";

const count = z.int().min(0).optional();
const types = z.array(z.string()).optional();
const taintList = z.array(
  z.object({ key: z.string(), value: z.string().optional(), effect: z.enum(taintEffects) }),
);
// The older form is a map, with entries such as `gpu: "true:NoSchedule"`.
const taintMap = z
  .record(z.string(), z.string())
  .transform((map): unknown =>
    Object.entries(map).map(([key, text]) => {
      const [effect, value] = text.split(":").reverse();
      return { key, value, effect };
    }),
  )
  .pipe(taintList);

const nodeGroup = z
  .object({
    name: z.string(),
    minSize: count,
    maxSize: count,
    desiredCapacity: count,
    instanceType: z.string().optional(),
    instanceTypes: types,
    instanceSelector: z.unknown().optional(),
    instancesDistribution: z
      .object({ instanceTypes: types, onDemandPercentageAboveBaseCapacity: count })
      .optional(),
    spot: z.boolean().optional(),
    maxPodsPerNode: count,
    volumeSize: z.int().min(1).default(80),
    availabilityZones: z.array(z.string()).optional(),
    labels: z.record(z.string(), z.string()).optional(),
    taints: z.union([taintList, taintMap], "write a list of {key, value, effect}").optional(),
  })
  .refine(({ minSize = 0, maxSize = Infinity }) => minSize <= maxSize, "minSize is above maxSize; swap them");

const clusterConfig = z.object({
  metadata: z.object({ name: z.string(), region: z.string().optional() }),
  availabilityZones: z.array(z.string()).optional(),
  nodeGroups: z.array(nodeGroup).default([]),
  managedNodeGroups: z.array(nodeGroup).default([]),
});

type Config = z.output<typeof clusterConfig>;
type NodeGroup = z.output<typeof nodeGroup>;

/** eksctl's defaults for a group without a size, and for one without a type. */
const defaultSize = 2;
const defaultType = "m5.large";

function templatesOf(
  group: NodeGroup,
  { metadata, availabilityZones }: Config,
  isManaged: boolean,
): KubeNode[] {
  const { name, instanceType, instanceTypes, instancesDistribution: mix, maxPodsPerNode } = group;
  const isSpot = group.spot ?? mix?.onDemandPercentageAboveBaseCapacity === 0;
  const labels = {
    "kubernetes.io/os": "linux",
    "alpha.eksctl.io/cluster-name": metadata.name,
    "alpha.eksctl.io/nodegroup-name": name,
    ...(metadata.region && { "topology.kubernetes.io/region": metadata.region }),
    ...(isManaged && { "eks.amazonaws.com/nodegroup": name }),
    ...((isManaged || isSpot) && { "eks.amazonaws.com/capacityType": isSpot ? "SPOT" : "ON_DEMAND" }),
    ...group.labels,
  };
  const listed =
    instanceTypes ?? mix?.instanceTypes ?? (group.instanceSelector ? [] : [instanceType ?? defaultType]);
  return listed.flatMap((type) => {
    const { arch, capacity, allocatable } = ec2Resources(type, maxPodsPerNode || undefined) ?? {};
    // The kubelet keeps a tenth of the disk free.
    const disk = (share: number): object => ({
      "ephemeral-storage": `${Math.floor(group.volumeSize * share)}Gi`,
    });
    return (group.availabilityZones ?? availabilityZones ?? [undefined]).map((zone) => ({
      metadata: {
        name,
        labels: {
          ...labels,
          [keys.instanceType]: type,
          ...(arch && { "kubernetes.io/arch": arch }),
          ...(zone && { [keys.zone]: zone }),
          "topology.ebs.csi.aws.com/zone": zone ?? "",
        },
      },
      spec: { taints: group.taints },
      status: capacity && {
        capacity: { ...capacity, ...disk(1) },
        allocatable: { ...allocatable, ...disk(0.9) },
      },
    }));
  });
}

export function eksctlDeclaration(object: DumpedObject, where: string): Declaration | undefined {
  if (object.kind !== "ClusterConfig" || !String(object.apiVersion).startsWith("eksctl.io/"))
    return undefined;
  const config = check(clusterConfig, object, where);
  function declared(group: NodeGroup, isManaged: boolean): DeclaredGroup {
    const { name, minSize, maxSize, desiredCapacity } = group;
    const min = minSize ?? desiredCapacity ?? Math.min(defaultSize, maxSize ?? Infinity);
    const max = maxSize ?? Math.max(min, desiredCapacity ?? 0);
    return {
      name,
      limits: { min, max },
      maxPods: group.maxPodsPerNode || undefined,
      templates: templatesOf(group, config, isManaged),
    };
  }
  return {
    groups: [
      ...config.nodeGroups.map((group) => declared(group, false)),
      ...config.managedNodeGroups.map((group) => declared(group, true)),
    ],
  };
}
