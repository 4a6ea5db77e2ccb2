# yaml-language-server: $schema=../../schema/scenario.schema.json
name: smoke
description: Ten pods scale a group from zero and back.
autoscaler:
  flags:
    scan-interval: 1s
    scale-down-unneeded-time: 2s
    scale-down-delay-after-add: 0s
    unremovable-node-recheck-timeout: 1s
    node-delete-delay-after-taint: 0s
    max-scale-down-parallelism: 100
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        replicas: 10
        selector: { matchLabels: { app: web } }
        template:
          metadata: { labels: { app: web } }
          spec:
            nodeSelector: { kwok-nodegroup: general }
            tolerations: [{ key: kwok-provider, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: "2", memory: 4Gi } } }
  - wait: { boundPods: 10, timeout: 30s }
  - scale: { workload: web, to: 0 }
  - wait: { nodes: 0, timeout: 30s }
thresholds:
  podWaitMax: { max: 15s }
  peakNodes: { min: 5, max: 5 }
