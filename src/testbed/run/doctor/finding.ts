export interface Finding {
  check:
    | "missing-configmap"
    | "invalid-config"
    | "no-groups"
    | "missing-rbac"
    | "missing-csi-node"
    | "provider-not-running"
    | "corrupt-state"
    | "second-provider"
    | "dra-from-zero"
    | "ignored-option"
    | "no-kwok"
    | "unserved-partition"
    | "kwok-misses-late-nodes"
    | "other-config"
    | "no-autoscaler"
    | "second-autoscaler"
    | "version-skew"
    | "missing-toleration"
    | "fits-no-group"
    | "stuck-pod"
    | "stuck-node"
    | "killed-run"
    | "cannot-check";
  problem: string;
  fix: string;
}
