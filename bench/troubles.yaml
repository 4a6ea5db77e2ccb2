# The second scenario of the benchmark's `speed-troubles` row. Its troubles lie minutes apart, so that luck does not order them,
# and its load comes between two scans.
name: half an hour of troubles
provider:
  config:
    apiVersion: v1alpha1
    readNodesFrom: configmap
    nodegroups: { fromNodeLabelKey: pool }
    nodes: { gpuConfig: { gpuLabelKey: accelerator, availableGPUTypes: [l4] } }
  templates:
    - kind: Node
      metadata: { labels: { pool: spot, tier: web } }
      status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } }
    - kind: Node
      metadata: { labels: { pool: on-demand, tier: web } }
      status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } }
    - kind: Node
      metadata: { labels: { pool: flaky } }
      status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } }
    - kind: Node
      metadata: { labels: { pool: gpu, accelerator: l4 } }
      status: { capacity: { cpu: "8", memory: 32Gi, pods: "110", nvidia.com/gpu: "1" } }
  simulation:
    defaults: { bootDelay: 60s }
    groups:
      spot: { capacity: 12 }
      flaky: { neverRegisterRate: 1, listDelay: 15s }
autoscaler:
  flags: { expander: priority, max-node-provision-time: 4m }
  priorities: { 20: ["^spot$"], 10: [".*"] }
steps:
  - sleep: 20s
  - pods: { name: web, count: 32, cpu: 1, nodeSelector: { tier: web } }
  - apply:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: { name: one-at-a-time }
      spec: { maxUnavailable: 1, selector: {} }
  - sleep: 30s
  - pods: { name: batch, count: 1, cpu: 3, nodeSelector: { pool: flaky } }
  - sleep: 1m
  - simulation: { groups: { flaky: { neverRegisterRate: 0 } } }
  - pods: { name: train, count: 4, gpu: 1 }
  - sleep: 1m
  - scale: { workload: web, to: 80 }
  - sleep: 9m
  - interrupt: { group: spot, share: 0.5, notice: 30s }
  - sleep: 4m
  - scale: { workload: web, to: 20 }
  - delete: train
  - sleep: 15m
