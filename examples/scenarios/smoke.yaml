# yaml-language-server: $schema=../../schema/scenario.schema.json
name: smoke
description: Ten pods scale a group from zero and back.
speed: auto
steps:
  - pods: { name: web, count: 10, cpu: 2, memory: 4Gi, nodeSelector: { kwok-nodegroup: general } }
  - wait: { boundPods: 10, timeout: 30m }
  - scale: { workload: web, to: 0 }
  - wait: { nodes: 0, timeout: 1h }
thresholds:
  podsNeverBound: { max: 0 }
  peakNodes: { min: 5, max: 5 }
