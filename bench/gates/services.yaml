name: services
description: Two waves of load on two sizes of node, with a budget, slow starts, and a pod that fits no group.
provider:
  config:
    apiVersion: v1alpha1
    readNodesFrom: configmap
    nodegroups: { fromNodeLabelKey: pool }
  templates:
    - kind: Node
      metadata: { name: small, labels: { pool: small } }
      status: { capacity: { cpu: "4", memory: 16Gi, pods: "58" } }
    - kind: Node
      metadata: { name: large, labels: { pool: large } }
      status: { capacity: { cpu: "32", memory: 128Gi, pods: "110" } }
  simulation:
    defaults: { bootDelay: { p50: 75s, p99: 100s } }
    groups: { small: { pricePerHour: 0.19 }, large: { pricePerHour: 1.54 } }
autoscaler: { values: services-values.yaml }
warmUp: settled
steps:
  - pods: { name: api, count: 4, cpu: 3, memory: 8Gi, startsIn: { min: 5s, max: 20s } }
  - pods: { name: oversized, count: 1, cpu: 64 }
  - apply:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: { name: all }
      spec: { minAvailable: 2, selector: {} }
  - curve:
      workload: api
      points: [[0s, 4], [1s, 9], [150s, 9], [151s, 4], [4m, 4], [241s, 9], [390s, 9], [391s, 4], [11m, 4]]
