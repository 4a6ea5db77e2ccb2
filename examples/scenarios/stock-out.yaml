# yaml-language-server: $schema=../../schema/scenario.schema.json
name: stock-out with fallback
description: The cheap group runs out in the middle of a ramp, and the autoscaler falls back to a dearer one.
speed: auto
provider:
  files: [../markets.yaml]
  simulation:
    defaults: { bootDelay: { p50: 60s, p99: 2m } }
autoscaler:
  flags: { expander: price }
steps:
  - pods: { name: web, count: 8, cpu: 3, memory: 8Gi }
  - wait: { runningPods: 8, timeout: 15m }
  - simulation: { groups: { spot: { capacity: 12 } } }
  - ramp: { workload: web, to: 30, over: 5m }
  - wait: { runningPods: 30, timeout: 20m }
  - wait: { group: spot, nodes: 12 }
  - ramp: { workload: web, to: 0, over: 2m }
  - wait: { nodes: 0, timeout: 1h }
thresholds:
  failedLaunches: { min: 1 }
  podWaitP99: { max: 10m }
