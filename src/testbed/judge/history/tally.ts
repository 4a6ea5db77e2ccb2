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
  /** Its priority is so low that the autoscaler takes it as absent. */
  isExpendable: boolean;
  /** It took the place of one that was lost. */
  isReplacement?: boolean;
  bornAt: number;
  node?: NodeLife;
  boundAt?: number;
  runningAt?: number;
  endedAt?: number;
  /** "stranded": its node went from under it. */
  how?: "succeeded" | "failed" | "evicted" | "preempted" | "deleted" | "stranded";
  /** For one that was lost while still wanted: the pod that took its place, or else when none was wanted any more. */
  successor?: PodLife;
  unwantedAt?: number;
}

export interface NodeLife {
  name: string;
  /** Absent for a node that is not the provider's. */
  group: string | undefined;
  /** Its template's name and its zone. */
  place: string;
  pricePerHour: number;
  allocatable: Record<string, number>;
  launchedAt?: number;
  bornAt: number;
  readyAt?: number;
  goneAt?: number;
  isReady: boolean;
  taints: string[];
  marks: Record<string, string>;
  wasInterrupted: boolean;
  noticedAt?: number;
  /** Those that are on it now. */
  pods: Set<PodLife>;
  /** What they request in all, without the expendable ones, and what those of DaemonSets do. */
  requested: Record<string, number>;
  daemonRequested: Record<string, number>;
  /** How many of them are not a DaemonSet's. */
  tenants: number;
  /** How many of those have ended, and are still stopping. */
  stopping: number;
  /** It has no others. One that loses them during its notice was not freed by the load, and does not count. */
  isEmpty: boolean;
  /** When a pod last came or went. */
  changedAt: number;
  /** When one last went. */
  freedAt?: number;
}

const levelNames = [
  "nodes",
  "ready",
  /** What the real cluster had. */
  "observed",
  /** How many nodes have come so far. */
  "arrivals",
  /** How many have gone, and were not lost. */
  "removals",
  /** How many Ready ones were lost to an interruption. */
  "losses",
  "price",
  "cpu",
  "memory",
  "usedCpu",
  "usedMemory",
  /** Empty nodes beyond their group's minimum. */
  "spare",
  /** By how much lost nodes have lowered that so far. */
  "lostSpare",
  /** Nodes that the autoscaler has marked to go. */
  "unneeded",
  /** By how many pods demand has been raised so far, and lowered. Only the whole run counts these. */
  "raised",
  "lowered",
  /** Pods that are wanted and on no live node, whether or not they exist yet. */
  "pending",
  /** Those of them that replace no other. */
  "pendingNew",
  /** The pending ones that do not exist. */
  "uncreated",
  "bound",
  "running",
  /** What those request. */
  "runningCpu",
  /** How often a pod that was deleted, or had finished, was the last on its node. */
  "emptied",
  "unavailable",
  "evictions",
  "interruptions",
  "failedLaunches",
] as const;
export type LevelName = (typeof levelNames)[number];

/** The cores that a workload uses in all, against those that its Ready pods request. */
export interface Traffic {
  demand: Curve;
  supply: Level;
}

/** How the whole run, one workload, one group or one zone went. DaemonSets' pods count only in what is used. */
export type Tally = Record<LevelName, Level> & {
  pods: PodLife[];
  /** Running pods that lost their node, or were drained off it during its notice, in order of time. */
  displaced: { at: number; pod: PodLife }[];
  /** By workload. */
  traffic: Map<string, Traffic>;
};

export function createTally(): Tally {
  return {
    ...(Object.fromEntries(levelNames.map((name) => [name, new Level()])) as Record<LevelName, Level>),
    pods: [],
    displaced: [],
    traffic: new Map(),
  };
}
