# The scenario of the benchmark's `speed` rows: stock timings, 120 pods on 30 nodes, and a 60 s boot.
name: half an hour
provider:
  config: { apiVersion: v1alpha1, readNodesFrom: configmap, nodegroups: { fromNodeLabelKey: pool } }
  templates:
    - {
        kind: Node,
        metadata: { labels: { pool: web } },
        status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } },
      }
  simulation: { defaults: { bootDelay: 60s } }
steps:
  - pods: { name: web, count: 20, cpu: 1, memory: 2Gi }
  - sleep: 2m
  - ramp: { workload: web, to: 120, over: 8m }
  - sleep: 3m
  - ramp: { workload: web, to: 40, over: 2m }
  - sleep: 15m
