# yaml-language-server: $schema=../../schema/scenario.schema.json
name: stock-out with fallback
description: The cheap group runs out in the middle of a ramp, and the autoscaler falls back to a dearer one.
provider:
  files: [../markets.yaml]
autoscaler:
  flags:
    scan-interval: 2s
    scale-down-unneeded-time: 5s
    scale-down-delay-after-add: 0s
    unremovable-node-recheck-timeout: 2s
    node-delete-delay-after-taint: 0s
    max-scale-down-parallelism: 100
    expander: price
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        replicas: 20
        selector: { matchLabels: { app: web } }
        template:
          metadata: { labels: { app: web } }
          spec:
            tolerations: [{ key: kwok-provider, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: "3", memory: 8Gi } } }
  - wait: { runningPods: 20 }
  - simulation: { groups: { spot: { capacity: 30 } } }
  - ramp: { workload: web, to: 80, over: 20s }
  - wait: { runningPods: 80 }
  - wait: { group: spot, nodes: 30 }
  - ramp: { workload: web, to: 0, over: 10s }
  - wait: { nodes: 0 }
thresholds:
  failedLaunches: { min: 1 }
  podWaitP99: { max: 60s }
