# yaml-language-server: $schema=../../schema/scenario.schema.json
name: burst to 1,000 nodes
description: Pods that each need a node of their own arrive at once, and then leave. It measures the autoscaler's own work.
autoscaler:
  flags: { max-scale-down-parallelism: 1000 }
steps:
  - pods: { name: burst, count: 1000, cpu: 3, nodeSelector: { kwok-nodegroup: general } }
  - wait: { runningPods: 1000, timeout: 20m }
  - scale: { workload: burst, to: 0 }
  - wait: { nodes: 0, timeout: 40m }
thresholds:
  podsNeverBound: { max: 0 }
  peakNodes: { min: 1000 }
