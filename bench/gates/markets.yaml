name: markets
description: A service on spot nodes, with on-demand ones to fall back on. Its load doubles, and falls back.
provider:
  config:
    apiVersion: v1alpha1
    readNodesFrom: configmap
    nodegroups: { fromNodeLabelKey: pool }
  templates:
    - kind: Node
      metadata: { name: spot, labels: { pool: spot } }
      status: { capacity: { cpu: "8", memory: 32Gi, pods: "58" } }
    - kind: Node
      metadata: { name: on-demand, labels: { pool: on-demand } }
      status: { capacity: { cpu: "8", memory: 32Gi, pods: "58" } }
  simulation:
    defaults: { bootDelay: { min: 40s, max: 70s } }
    groups: { spot: { pricePerHour: 0.15 }, on-demand: { pricePerHour: 0.384 } }
autoscaler: { values: markets-values.yaml }
warmUp: settled
steps:
  - pods: { name: web, count: 12, cpu: 2 }
  - surge: { by: 100%, for: 3m }
  - sleep: 6m
