# yaml-language-server: $schema=../../schema/scenario.schema.json
name: GPU from zero
description: GPU pods wake an empty group whose nodes are slow to boot and to become Ready.
provider:
  simulation:
    groups:
      gpu: { bootDelay: { min: 5s, max: 10s }, readyDelay: 5s }
autoscaler:
  flags:
    scan-interval: 2s
    scale-down-unneeded-time: 5s
    scale-down-delay-after-add: 0s
    unremovable-node-recheck-timeout: 2s
    node-delete-delay-after-taint: 0s
    max-scale-down-parallelism: 100
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: train }
      spec:
        replicas: 8
        selector: { matchLabels: { app: train } }
        template:
          metadata: { labels: { app: train } }
          spec:
            tolerations: [{ key: kwok-provider, operator: Exists }, { key: nvidia.com/gpu, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { limits: { nvidia.com/gpu: "1" } } }
  - wait: { runningPods: 8, group: gpu, readyNodes: 8 }
  - delete: train
  - wait: { nodes: 0 }
thresholds:
  peakNodes: { max: 8 }
  podWaitMax: { max: 60s }
