# yaml-language-server: $schema=../../schema/scenario.schema.json
name: least-waste expander
description: One half of a pair. Run both expander-*.yaml files, then compare their results.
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
    expander: least-waste
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: web }
      spec:
        replicas: 0
        selector: { matchLabels: { app: web } }
        template:
          metadata: { labels: { app: web } }
          spec:
            tolerations: [{ key: kwok-provider, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: "3", memory: 8Gi } } }
  - ramp: { workload: web, to: 60, over: 15s }
  - wait: { runningPods: 60 }
  - sleep: 10s
  - delete: web
  - wait: { nodes: 0 }
