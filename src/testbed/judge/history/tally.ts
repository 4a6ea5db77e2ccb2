import type { PodShape } from "../../record/events.js";
import type { Curve } from "./curve.js";
import { Level } from "./level.js";

export const candidateTaint = "DeletionCandidateOfClusterAutoscaler";
export const deletionTaint = "ToBeDeletedByClusterAutoscaler";

export interface PodLife {
  id: string;
  shape: PodShape;
  /** Absent for a pod that is not the run's. */
  workload: string | undefined;
  isDaemon: boolean;
  /** The pod's priority is so low that the autoscaler takes it as absent. */
  isExpendable: boolean;
  /** The pod took the place of a lost pod. */
  isReplacement?: boolean;
  /** The longest that the pod or its whole Job works, if that then finishes for good. */
  runsFor?: number;
  /** The ids of its PersistentVolumeClaims. */
  claims?: string[];
  /** The name of the node on which the scheduler keeps room for it. */
  nominatedNode?: string;
  bornAt: number;
  node?: NodeLife;
  boundAt?: number;
  runningAt?: number;
  endedAt?: number;
  /** "stranded": its node went from under it. */
  how?: "succeeded" | "failed" | "evicted" | "preempted" | "deleted" | "stranded";
  /** A pod that was lost while still wanted gets a successor, or else a time from which none was wanted. */
  successor?: PodLife;
  unwantedAt?: number;
  /** The node whose loss ended this pod while it ran, or made another preempt it. */
  lostNode?: NodeLife;
  /** The `lostNode` of the pod that this one replaces. */
  replacesLossOf?: NodeLife;
}

export interface NodeLife {
  name: string;
  /** Absent for a node that is not the provider's. */
  group: string | undefined;
  /** The node's template and zone, as `TEMPLATE/ZONE`. */
  place: string;
  pricePerHour: number;
  allocatable: Record<string, number>;
  launchedAt?: number;
  bornAt: number;
  readyAt?: number;
  goneAt?: number;
  /** By each resource that the node came without, when it began to offer it. That is Infinity until it has. */
  lateResources?: Map<string, number>;
  isReady: boolean;
  taints: string[];
  marks: Record<string, string>;
  wasInterrupted: boolean;
  noticedAt?: number;
  /** The pods that are on the node now. */
  pods: Set<PodLife>;
  /** What its pods request in all, without the expendable pods. */
  requested: Record<string, number>;
  /** What the pods of DaemonSets request. */
  daemonRequested: Record<string, number>;
  /** How many of its pods are not a DaemonSet's. */
  tenants: number;
  /** How many tenants have ended, and are still stopping. */
  stopping: number;
  /** Every tenant is stopping, if there is any. A node that is drained during its notice does not count as empty. */
  isEmpty: boolean;
  /** When a pod last came or went. */
  changedAt: number;
  /** When a pod last went. */
  freedAt?: number;
}

/** Returns the pods that a drain of the node would have to find another place for. */
export const tenantsOf = ({ pods }: NodeLife): PodLife[] =>
  [...pods].filter(
    ({ isDaemon, isExpendable, shape, endedAt }) =>
      !isDaemon && !isExpendable && shape.controller !== "Node" && endedAt === undefined,
  );

/** The run, each group and each zone keep these. They need the source "nodes", and the two of requests also "pods". */
const nodeLevels = [
  "nodes",
  "ready",
  /** How many nodes have become Ready so far. */
  "becameReady",
  /** How many nodes have gone so far, other than by an interruption. */
  "removals",
  /** How many nodes have got a notice so far. */
  "interruptions",
  /** How many nodes have been lost to an interruption so far. */
  "losses",
  /** Nodes that the autoscaler has marked to go. */
  "unneeded",
  /** The instances' price per hour, what the nodes can allocate, and what the run's pods request of that. */
  "price",
  "cpu",
  "memory",
  "usedCpu",
  "usedMemory",
] as const;

/** The run and each group keep these, and zones do not. */
const groupLevels = [
  /** The real cluster's nodes. This needs "real-cluster". */
  "observed",
  /** Nodes beyond their group's minimum, Ready or not, with no pod but those of DaemonSets. This needs "nodes" and "pods". */
  "emptyAboveMin",
  /** This needs "provider". */
  "failedLaunches",
] as const;

/** The run and each workload keep these. They need "pods" and "nodes", and the first four also "workloads". */
const podLevels = [
  /** Pods that are wanted and on no live node. Unlike Kubernetes' Pending, this includes those that do not exist yet. */
  "pending",
  /** The pending pods that replace no other pod. */
  "pendingNew",
  /** The pending pods that do not exist yet. */
  "uncreated",
  /** Pods that are wanted and do not run. */
  "unavailable",
  "bound",
  "running",
  /** The CPU that the running pods request. */
  "runningCpu",
  /** The CPU that the wanted pods request, whether they run or not. */
  "wantedCpu",
] as const;

/** Every scope keeps its evictions. A level stays 0 in a scope that does not keep it. */
const levelNames = [...nodeLevels, ...groupLevels, ...podLevels, "evictions"] as const;
export type LevelName = (typeof levelNames)[number];

/** The cores that a workload uses in all, against those that its Ready pods request. */
export interface CpuUse {
  demand: Curve;
  supply: Level;
}

/** How the whole run, one workload, one group or one zone went. DaemonSets' pods count only in what is used. */
export type Tally = Record<LevelName, Level> & {
  pods: PodLife[];
  /** Running pods that lost their node, were drained off it during its notice, or were preempted for such a pod, in order of time. */
  displaced: { at: number; pod: PodLife; lostNode: NodeLife }[];
  /** By instance type, the part of `price` that is a guess. */
  guessedPrices: Map<string, Level>;
  /** By workload, the CPU use that a `usage` or a `traffic` step gave. */
  cpuUse: Map<string, CpuUse>;
  /** The entries of `cpuUse` that are traffic, which HPAs can read. */
  traffic: Map<string, CpuUse>;
  /** By workload, the bytes that its fullest pod uses. */
  memoryUse: Map<string, Curve>;
};

export function createTally(): Tally {
  return {
    ...(Object.fromEntries(levelNames.map((name) => [name, new Level()])) as Record<LevelName, Level>),
    pods: [],
    displaced: [],
    guessedPrices: new Map(),
    cpuUse: new Map(),
    traffic: new Map(),
    memoryUse: new Map(),
  };
}
