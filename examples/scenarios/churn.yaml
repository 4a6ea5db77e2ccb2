# yaml-language-server: $schema=../../schema/scenario.schema.json
name: churn of 5,000 pods
description: >-
  Two workloads trade places again and again, so that thousands of pods are pending while others leave.
  kubernetes/autoscaler#5769 reports slow scale-ups under such a backlog.
provider:
  simulation:
    defaults: { bootDelay: { p50: 10s, p99: 30s } }
steps:
  - pods: { name: blue, count: 0, cpu: 250m, memory: 512Mi, nodeSelector: { kwok-nodegroup: general } }
  - pods: { name: green, count: 0, cpu: 1, memory: 2Gi, nodeSelector: { kwok-nodegroup: large } }
  - ramp: { workload: blue, to: 5000, over: 20s }
  - repeat:
      times: 2
      steps:
        - scale: { workload: blue, to: 2000 }
        - ramp: { workload: green, to: 3000, over: 20s }
        - wait: { pendingPods: 0, timeout: 10m }
        - scale: { workload: green, to: 0 }
        - ramp: { workload: blue, to: 5000, over: 20s }
        - wait: { pendingPods: 0, timeout: 10m }
thresholds:
  podWaitP90: { max: 5m }
