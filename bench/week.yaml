# For the benchmark's `speed-week` row. Its last day must go as its first did.
name: seven days of a small cluster
provider:
  config: { apiVersion: v1alpha1, readNodesFrom: configmap, nodegroups: { fromNodeLabelKey: pool } }
  templates:
    - kind: Node
      metadata: { labels: { pool: web } }
      status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } }
  simulation: { defaults: { bootDelay: 60s } }
steps:
  - pods: { name: web, count: 2, cpu: 3 }
  - repeat:
      times: 7
      steps:
        - name: day
          curve: { workload: web, points: [[0s, 2], [8h, 2], [12h, 6], [18h, 6], [22h, 2], [24h, 2]] }
thresholds:
  podsNeverBound: { max: 0 }
  podWaitMax: { max: 2m }
  peakNodes: { min: 6, max: 6 }
