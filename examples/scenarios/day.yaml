# yaml-language-server: $schema=../../schema/scenario.schema.json
name: a day of traffic
description: A web tier follows its day, a batch runs at night, and a third of the spot nodes go at noon.
speed: auto
provider:
  files: [../markets.yaml]
  simulation:
    defaults: { bootDelay: { p50: 60s, p99: 3m } }
autoscaler:
  flags: { expander: price }
steps:
  - pods: { name: web, count: 120, cpu: 1, memory: 3Gi }
  - pods: { name: batch, count: 0, cpu: 3, memory: 8Gi }
  - name: day
    parallel:
      - curve: { workload: web, file: day.csv }
      - curve: { workload: batch, hold: true, points: [[0s, 0], [2h, 30], [4h, 0]] }
      - - sleep: 12h
        - interrupt: { group: spot, share: 0.33 }
thresholds:
  podsNeverBound: { max: 50 }
