export interface Finding {
  check:
    | "missing-configmap"
    | "invalid-config"
    | "no-groups"
    | "missing-rbac"
    | "provider-not-running"
    | "no-kwok"
    | "unserved-partition"
    | "kwok-misses-late-nodes"
    | "no-autoscaler"
    | "second-autoscaler"
    | "version-skew"
    | "missing-toleration"
    | "fits-no-group"
    | "cannot-check";
  problem: string;
  fix: string;
}

export interface Lease {
  metadata: { name: string; namespace: string };
  spec?: { renewTime?: string; leaseDurationSeconds?: number };
}

export function isHeld({ spec }: Lease): boolean {
  return Date.parse(spec?.renewTime ?? "") + (spec?.leaseDurationSeconds ?? 0) * 1000 > Date.now();
}
