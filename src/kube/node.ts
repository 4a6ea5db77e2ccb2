import type {
  V1Node,
  V1NodeCondition,
  V1NodeStatus,
  V1NodeSystemInfo,
  V1OwnerReference,
  V1Taint,
} from "@kubernetes/client-node";
import type { Json, Named } from "./model.js";

export type StringMap = Record<string, string>;

export type Taint = Json<V1Taint>;

/** A node has at most one taint of each id. */
export const taintId = ({ key, effect }: Taint): string => `${key}:${effect}`;

export type Condition = Json<V1NodeCondition>;
export type OwnerReference = Json<V1OwnerReference>;

/** A template may give any part of `nodeInfo`. */
export type NodeStatus = Omit<Json<V1NodeStatus>, "nodeInfo"> & {
  nodeInfo?: Partial<Json<V1NodeSystemInfo>>;
  /** From Kubernetes 1.35, which the models predate. */
  declaredFeatures?: string[];
};

export type KubeNode = Omit<Named<V1Node>, "status"> & { status?: NodeStatus };

export function isReady(node: KubeNode): boolean {
  return node.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}

/** The taints by which Kubernetes marks a node's condition. Others under that prefix are the user's own. */
export const conditionTaint =
  /^node\.kubernetes\.io\/(not-ready|unreachable|unschedulable|out-of-service|network-unavailable|\w+-pressure)$/;

export const taintEffects = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;
