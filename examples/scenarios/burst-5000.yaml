# yaml-language-server: $schema=../../schema/scenario.schema.json
name: burst to 5,000 nodes
description: As burst-1000.yaml, in one scale-up.
autoscaler:
  flags:
    max-nodes-per-scaleup: 5000
    max-nodegroup-binpacking-duration: 2m
    max-scale-down-parallelism: 5000
steps:
  - pods: { name: burst, count: 5000, cpu: 3, nodeSelector: { kwok-nodegroup: general } }
  - wait: { runningPods: 5000, timeout: 20m }
  - scale: { workload: burst, to: 0 }
  - wait: { nodes: 0, timeout: 1h }
thresholds:
  podsNeverBound: { max: 0 }
  peakNodes: { min: 5000 }
