const anyOf = (prefixes: string): RegExp => new RegExp(`^(${prefixes.trim().split(/\s+/).join("|")})`);

const deciding = anyOf(`
  async-node-groups balanc blocking-system bypassed-scheduler-names cluster-snapshot-parallelism cordon-node
  (cores|memory|gpu)-total daemonset-eviction drain-priority dynamic-node-delete enable-proactive-scaleup enforce-node
  estimator expander$ expendable fastpath force-(ds|delete) frequent-loops ignore- initial-node
  max-(node|total|empty|graceful|drain|scale|pod-evict|bulk|allocatable|free|binpacking) memory-difference min-replica
  new-pod node-delet node-group-backoff node-info-cache ok-total parallel-(scale|drain) pod-injection
  predicate-parallelism salvo scale-down- scale-from-unschedulable scale-up-from-zero scaleup-simulation scan-interval
  skip-nodes startup-taint status-taint unremovable
`);

const wiring = anyOf(`
  add-dir-header address$ (also)?log aws- bulk-mig cloud-(config|provider)$ cluster-name$ clusterapi- debugging-snapshot
  emit-per gce-(concurrent|mig) kube-(api|client)- kubeconfig$ kubernetes$ leader-elect legacy-stderr
  max-(failing-time|inactivity|startup-time)$ namespace$ node-group-auto-discovery$ node-removal-latency nodes$
  one-output profiling record-duplicated regional$ skip-(log-)?headers status-config-map stderrthreshold user-agent
  v$ vmodule write-status
`);

/**
 * "deciding" shapes its decisions, and works in any lab. "wiring" ties it to its cloud, cluster and logs, and may hold
 * secrets. Any other may decide too, but needs files or objects of its own, or is unknown here.
 */
export const roleOfFlag = (name: string): "deciding" | "wiring" | "other" =>
  deciding.test(name) ? "deciding" : wiring.test(name) ? "wiring" : "other";
