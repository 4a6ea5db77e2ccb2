# yaml-language-server: $schema=../../schema/scenario.schema.json
name: churn of 5,000 pods
description: >-
  Two workloads trade places again and again, so that thousands of pods are pending while others leave.
  kubernetes/autoscaler#5769 reports slow scale-ups under such a backlog.
provider:
  simulation:
    defaults: { bootDelay: { p50: 10s, p99: 30s } }
autoscaler:
  flags:
    scan-interval: 5s
    scale-down-unneeded-time: 15s
    scale-down-delay-after-add: 0s
    unremovable-node-recheck-timeout: 5s
    node-delete-delay-after-taint: 0s
    max-scale-down-parallelism: 500
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: blue }
      spec:
        replicas: 0
        selector: { matchLabels: { app: blue } }
        template:
          metadata: { labels: { app: blue } }
          spec:
            nodeSelector: { kwok-nodegroup: general }
            tolerations: [{ key: kwok-provider, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: 250m, memory: 512Mi } } }
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: green }
      spec:
        replicas: 0
        selector: { matchLabels: { app: green } }
        template:
          metadata: { labels: { app: green } }
          spec:
            nodeSelector: { kwok-nodegroup: large }
            tolerations: [{ key: kwok-provider, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: "1", memory: 2Gi } } }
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
