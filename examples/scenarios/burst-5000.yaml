# yaml-language-server: $schema=../../schema/scenario.schema.json
name: burst to 5,000 nodes
description: Pods that each need a node of their own arrive at once, and then leave.
autoscaler:
  flags:
    scan-interval: 2s
    max-nodes-per-scaleup: 5000
    max-nodegroup-binpacking-duration: 2m
    scale-down-unneeded-time: 10s
    scale-down-delay-after-add: 0s
    unremovable-node-recheck-timeout: 2s
    node-delete-delay-after-taint: 0s
    max-scale-down-parallelism: 5000
steps:
  # A Deployment, as the autoscaler simulates one pod per controller but every pod that has none.
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: burst }
      spec:
        replicas: 5000
        selector: { matchLabels: { app: burst } }
        template:
          metadata: { labels: { app: burst } }
          spec:
            nodeSelector: { kwok-nodegroup: general }
            tolerations: [{ key: kwok-provider, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: "3" } } }
  - wait: { runningPods: 5000, timeout: 20m }
  - scale: { workload: burst, to: 0 }
  - wait: { nodes: 0, timeout: 30m }
thresholds:
  podsNeverBound: { max: 0 }
  peakNodes: { min: 5000 }
