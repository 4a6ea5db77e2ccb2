export type StringMap = Record<string, string>;

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

/** A node has at most one taint of each id. */
export const taintId = ({ key, effect }: Taint): string => `${key}:${effect}`;

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastHeartbeatTime?: string;
  lastTransitionTime?: string;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  generation?: number;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
  labels?: StringMap;
  annotations?: StringMap;
}

export interface NodeStatus {
  capacity?: StringMap;
  allocatable?: StringMap;
  phase?: string;
  conditions?: Condition[];
  nodeInfo?: Record<string, unknown>;
  declaredFeatures?: string[];
  [field: string]: unknown;
}

/** A Node as the API server sends and takes it. */
export interface KubeNode {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
  spec?: { providerID?: string; taints?: Taint[] };
  status?: NodeStatus;
}

export function isReady(node: KubeNode): boolean {
  return node.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}

/** The taints by which Kubernetes marks a node's condition. Others under that prefix are the user's own. */
export const conditionTaint =
  /^node\.kubernetes\.io\/(not-ready|unreachable|unschedulable|out-of-service|network-unavailable|\w+-pressure)$/;
