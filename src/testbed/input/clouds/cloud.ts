import type { Limits } from "../../../autoscaler/group-names.js";
import type { Fields } from "../../../base/yaml.js";
import type { Metadata } from "../../../kube/model.js";
import type { KubeNode, StringMap } from "../../../kube/node.js";

/** The groups that one value of --node-group-auto-discovery finds. */
export interface AutoDiscovery {
  limits: Limits;
  groupOf(node: KubeNode): string | undefined;
}

export type DumpedObject = Fields & { kind: string; metadata: Metadata };

export interface DeclaredGroup {
  /** The autoscaler's name for the group, or else its pool's. */
  name: string;
  limits: Limits;
  /** The limit on the pods of a node, if the group sets one. */
  maxPods?: number;
  /** A node of each type and zone. Its status is a guess, and absent where none can be made. */
  templates?: KubeNode[];
}

/** What one object of a cloud's, or one file of a tool's, says of the autoscaler. */
export interface Declaration {
  groups?: DeclaredGroup[];
  /** Set if the autoscaler has no groups but those that such objects declare. */
  isOnlyWay?: boolean;
  /** The autoscaler's flags. */
  args?: string[];
}

/**
 * What import knows of a cloud, or of a tool that makes nodes. A dump does not say where it is from, so every record is
 * asked about every node and group. A function returns undefined for a node or group that is not its cloud's.
 */
export interface Cloud {
  name: string;
  /** Labels whose value is a node's pool. The first that a node has counts. */
  poolLabels?: string[];
  /** Labels that tell spot from on-demand, by "spot" or "preempt" in the value, or by those or "interruptible" in the key. */
  capacityTypeLabels?: string[];
  /** Labels that repeat a node's zone, beside Kubernetes' own. */
  zoneLabels?: string[];
  /** Set for another autoscaler. These labels name the pools of its nodes, which the cluster-autoscaler never manages. */
  rivalPoolLabels?: string[];
  /** How the autoscaler compares groups with this cloud's provider. `provider` is the --cloud-provider, and `scheme` begins a provider ID. */
  balancing?: {
    provider: string;
    scheme: string;
    /** Each label that it ignores, and the first version that does so if not all do. */
    ignoredLabels: (string | [label: string, since: string])[];
    /** Set if it takes the groups of one pool as similar. */
    isPoolSimilar?: boolean;
  };
  /** Node annotations that this record reads, also as `poolLabels`. Import drops other annotations. */
  nodeAnnotations?: RegExp;
  /** Keys of the taints that agents put on a node until it is up, or when it is about to go. */
  agentTaints?: RegExp;
  /** Public names of zones and regions, which --anonymise keeps. */
  zoneNames?: RegExp;
  /** Public names of instance types, which --anonymise keeps. */
  instanceTypes?: RegExp;
  /** Reads a type's name as the text before its size, the size, and the text after. By default a size is a number of cores. */
  instanceSizes?: { pattern: RegExp; coresOf?: (size: string) => number; sizeOf?: (cores: number) => string };
  /** Names of the instance types with Arm processors. */
  armTypes?: RegExp;
  /** Names of the instance types that cannot use all their cores all the time. */
  burstableTypes?: RegExp;
  /** A service that makes a node for each pod. Import leaves out its nodes, and the pods that wait for its scheduler. */
  serverless?: { name: string; nodeLabel: string; value: string; scheduler?: string };
  /** Reads the pool from one of `poolLabels`, where that is not simply the value. */
  readPool?(key: string, value: string, annotations: StringMap): string | undefined;
  /** Another name that the autoscaler may have for a node's pool. */
  poolAliasOf?(node: KubeNode): string | undefined;
  /** The pools that the autoscaler's name for a group can mean. A group without a node is named after the last. */
  poolsNamedBy?(groupName: string): string[] | undefined;
  /** A name for a group whose pool is not known. */
  shortNameOf?(groupName: string): string | undefined;
  /**
   * A node is in the group that gives the same ID. That outranks the node's pool, unless `isWeak`. It is not needed if
   * a label or annotation whose key ends in "pool-id" or "poolid" holds the group's name.
   */
  groupId?: {
    ofNode(node: KubeNode): string | undefined;
    ofGroup(groupName: string): string | undefined;
    isWeak?: boolean;
  };
  /** Set if a pool has a group in each of its zones. `familyOf` gives the part of the name that those groups share. */
  zonalGroups?: Record<"zoneOf" | "familyOf", (groupName: string) => string | undefined>;
  /** Reads a value of --node-group-auto-discovery, if that alone tells the groups and their limits. */
  readAutoDiscovery?(flag: string): AutoDiscovery | undefined;
  /** Reads an object that sets the autoscaler or its groups up. `where` begins its errors. */
  declarationOf?(object: DumpedObject, where: string): Declaration | undefined;
  /** The Node that an object in the dump describes for a group that scales from zero. */
  templateNodeOf?(object: { kind: string; metadata: Metadata }): Fields | undefined;
}
