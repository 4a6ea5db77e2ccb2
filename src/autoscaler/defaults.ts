import { compareVersions } from "../base/versions.js";

/** The defaults of the flags that we reason about, for when there is no binary to ask. A switch that is not here is off. */
export const flagDefaults: Partial<Record<string, string>> = {
  namespace: "kube-system",
  "status-config-map-name": "cluster-autoscaler-status",
  "scan-interval": "10s",
  "expendable-pods-priority-cutoff": "-10",
  "scale-down-enabled": "true",
  "scale-down-unready-enabled": "true",
  "scale-down-unneeded-time": "10m",
  "scale-down-unready-time": "20m",
  "scale-down-delay-after-add": "10m",
  "scale-down-utilization-threshold": "0.5",
  "scale-down-gpu-utilization-threshold": "0.5",
  "unremovable-node-recheck-timeout": "5m",
  "skip-nodes-with-custom-controller-pods": "true",
  "skip-nodes-with-system-pods": "true",
  "blocking-system-pod-distruption-timeout": "1h",
  "max-bulk-soft-taint-count": "10",
  "skip-nodes-with-local-storage": "true",
};

export const expanders = ["random", "most-pods", "least-waste", "least-nodes", "price", "priority", "grpc"];

export const defaultExpander = (version: string | null | undefined): string =>
  version && compareVersions(version, "1.33") < 0 ? "random" : "least-waste";
