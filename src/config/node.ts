export type StringMap = Record<string, string>;

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastHeartbeatTime?: string;
  lastTransitionTime?: string;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  ownerReferences?: { kind: string }[];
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
