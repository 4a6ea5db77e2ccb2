import { compareVersions } from "../base/versions.js";

export type FlagDefaults = Partial<Record<string, string>>;

/** The defaults of the flags that we reason about, for when there is no binary to ask. A switch that is not here is off. */
export const flagDefaults: FlagDefaults = {
  namespace: "kube-system",
  "status-config-map-name": "cluster-autoscaler-status",
  "scan-interval": "10s",
  "expendable-pods-priority-cutoff": "-10",
  "scale-down-enabled": "true",
  "scale-down-unready-enabled": "true",
  "scale-down-unneeded-time": "10m",
  "scale-down-unready-time": "20m",
  "scale-down-delay-after-add": "10m",
  "scale-down-delay-after-failure": "3m",
  "scale-down-utilization-threshold": "0.5",
  "scale-down-gpu-utilization-threshold": "0.5",
  "unremovable-node-recheck-timeout": "5m",
  "skip-nodes-with-custom-controller-pods": "true",
  "skip-nodes-with-system-pods": "true",
  "blocking-system-pod-distruption-timeout": "1h",
  "max-scale-down-parallelism": "10",
  "max-bulk-soft-taint-count": "10",
  "skip-nodes-with-local-storage": "true",
};

export const expanders = ["random", "most-pods", "least-waste", "least-nodes", "price", "priority", "grpc"];

/** `stated` are those that its binary gave. They lack a deprecated flag, which its help hides. */
export function defaultsOf(version: string | null | undefined, stated: FlagDefaults = {}): FlagDefaults {
  const isFrom = (release: string): boolean => compareVersions(version ?? "", release) >= 0;
  return {
    ...flagDefaults,
    ...(version && { expander: isFrom("1.33") ? "least-waste" : "random" }),
    ...(version && isFrom("1.37") && { "enable-csi-node-aware-scheduling": "true" }),
    ...stated,
  };
}
