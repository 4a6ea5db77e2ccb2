# yaml-language-server: $schema=../../schema/scenario.schema.json
name: least-waste or price
description: A sweep of two expanders over one rise and fall.
speed: auto
provider:
  files: [../markets.yaml]
steps:
  - pods: { name: web, count: 0, cpu: 3, memory: 8Gi }
  - curve: { workload: web, points: [[0s, 0], [5m, 60], [10m, 60], [11m, 0], [25m, 0]] }
sweep:
  seeds: 3
  vary:
    autoscaler.flags.expander: [least-waste, price]
