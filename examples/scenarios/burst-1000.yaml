# yaml-language-server: $schema=../../schema/scenario.schema.json
name: burst to 1,000 nodes
description: Pods that each need a node of their own arrive at once, and then leave.
autoscaler:
  flags:
    scan-interval: 2s
    scale-down-unneeded-time: 10s
    scale-down-delay-after-add: 0s
    unremovable-node-recheck-timeout: 2s
    node-delete-delay-after-taint: 0s
    max-scale-down-parallelism: 1000
steps:
  - apply:
      apiVersion: kwok.sigs.run-ai.com/v1beta1
      kind: PodPool
      metadata: { name: burst }
      spec:
        podCount: 1000
        podTemplate:
          spec:
            nodeSelector: { kwok-nodegroup: general }
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: "3" } } }
  - wait: { runningPods: 1000, timeout: 20m }
  - delete: burst
  - wait: { nodes: 0, timeout: 30m }
thresholds:
  podsNeverBound: { max: 0 }
  peakNodes: { min: 1000 }
