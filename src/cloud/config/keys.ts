/** Label, annotation and taint keys, and other names shared with kwok and the built-in provider. */
export const keys = {
  owner: "kwok-grpc-provider/owner",
  readyAt: "kwok-grpc-provider/ready-at",
  launchedAt: "kwok-grpc-provider/launched-at",
  liftAt: "kwok-grpc-provider/lift-taints-at",
  lateResources: "kwok-grpc-provider/late-resources",
  unequipped: "kwok-grpc-provider/unequipped",
  unattached: "kwok-grpc-provider/unattached",
  price: "kwok-grpc-provider/price-per-hour",
  template: "kwok-grpc-provider/template",
  cloudName: "kwok-grpc-provider/cloud-name",
  pool: "kwok.x-k8s.io/controller",
  poolKind: "kwok-grpc-provider/pool-kind",
  poolMember: "kwok-grpc-provider/pool-member",
  poolNamespace: "kwok-grpc-provider/pool-namespace",
  livePool: "kwok-grpc-provider/live-pool",
  labVolume: "kwok-grpc-provider/lab-volume",
  digest: "kwok-grpc-provider/digest",
  wave: "kwok-grpc-provider/wave",
  workload: "kwok-grpc-provider/workload",
  startsIn: "kwok-grpc-provider/starts-in",
  runsFor: "kwok-grpc-provider/runs-for",
  stopsIn: "kwok-grpc-provider/stops-in",
  safeToEvict: "cluster-autoscaler.kubernetes.io/safe-to-evict",
  scaleDownDisabled: "cluster-autoscaler.kubernetes.io/scale-down-disabled",
  scaleUpDelay: "cluster-autoscaler.kubernetes.io/pod-scale-up-delay",
  provisioningRequest: "autoscaling.x-k8s.io/consume-provisioning-request",
  oldProvisioningRequest: "cluster-autoscaler.kubernetes.io/consume-provisioning-request",
  run: "kwok-grpc-provider/run",
  kwok: "kwok.x-k8s.io/node",
  partition: "kwok-partition",
  group: "cluster-autoscaler.kwok.nodegroup/name",
  min: "cluster-autoscaler.kwok.nodegroup/min-count",
  max: "cluster-autoscaler.kwok.nodegroup/max-count",
  desired: "cluster-autoscaler.kwok.nodegroup/desired-count",
  metricsPath: "metrics.k8s.io/resource-metrics-path",
  hostname: "kubernetes.io/hostname",
  zone: "topology.kubernetes.io/zone",
  oldZone: "failure-domain.beta.kubernetes.io/zone",
  instanceType: "node.kubernetes.io/instance-type",
  providerTaint: "kwok-provider",
  // The autoscaler strips this taint when it copies a live node as its group's template.
  noticeTaint: "cloud.google.com/impending-node-termination",
} as const;

/** The value of a notice that the provider gave, and must see through whatever changes meanwhile. */
export const ownNotice = "simulated";

export const defaultConfigMap = "kwok-provider-config";
export const defaultTemplatesConfigMap = "kwok-provider-templates";

export const labelValuePattern = /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/;
export const dnsLabelPattern = /^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$/;
