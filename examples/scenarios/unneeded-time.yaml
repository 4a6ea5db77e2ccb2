# yaml-language-server: $schema=../../schema/scenario.schema.json
name: how long to keep an idle node
description: Load comes in waves. Does a shorter scale-down-unneeded-time save money, and what do pods pay for it?
speed: auto
provider:
  simulation:
    defaults: { bootDelay: { p50: 60s, p99: 2m } }
autoscaler:
  flags: { scale-down-delay-after-add: 2m }
warmUp: settled
steps:
  - pods: { name: web, count: 8, cpu: 1, nodeSelector: { kwok-nodegroup: general } }
  - repeat:
      times: 3
      steps:
        - curve: { workload: web, points: [[0s, 8], [1m, 40], [3m, 40], [4m, 8], [11m, 8]] }
thresholds:
  cost: { max: +2% }
sweep:
  vary:
    autoscaler.flags.scale-down-unneeded-time: [10m, 3m]
