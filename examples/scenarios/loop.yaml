# yaml-language-server: $schema=../../schema/scenario.schema.json
name: the loop over 1,000 nodes
description: Measures quiet loops, a scale-up and a scale-down, in a cluster that has 1,000 busy nodes from the start.
everyLoop: true
provider:
  simulation: { groups: { general: { bootDelay: 15s } } }
autoscaler:
  flags: { scale-down-unneeded-time: 30s, scale-down-delay-after-add: 30s, max-scale-down-parallelism: 50 }
setup:
  - scaleGroup: { group: general, to: 1000 }
  - wait: { readyNodes: 1000, timeout: 10m }
  - pods: { name: web, count: 1000, cpu: 3, nodeSelector: { kwok-nodegroup: general } }
  - wait: { runningPods: 1000, timeout: 10m }
steps:
  - { name: quiet, sleep: 1m }
  - { name: scale-up, scale: { workload: web, to: 1050 } }
  - sleep: 40s
  - { name: scale-down, scale: { workload: web, to: 1000 } }
  - sleep: 1m
sweep: { seeds: 5 }
