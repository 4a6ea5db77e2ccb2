# yaml-language-server: $schema=../../schema/scenario.schema.json
name: spot interruptions
description: For 20 minutes spot nodes are taken away at random, and then half of them at once.
speed: auto
provider:
  files: [../markets.yaml]
autoscaler:
  flags: { expander: price }
steps:
  - pods: { name: web, count: 30, cpu: 3 }
  - wait: { runningPods: 30, timeout: 15m }
  - name: trouble
    simulation: { groups: { spot: { interruption: { meanLifetime: 1h, notice: 2m } } } }
  - sleep: 20m
  - simulation: { groups: { spot: { interruption: null } } }
  - interrupt: { group: spot, share: 0.5 }
  - wait: { runningPods: 30, readyNodes: 30, timeout: 30m }
measureFrom: trouble
thresholds:
  interruptions: { min: 10 }
  podsNeverBound: { max: 0 }
