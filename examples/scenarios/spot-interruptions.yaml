# yaml-language-server: $schema=../../schema/scenario.schema.json
name: spot interruptions
description: For a minute, spot nodes are taken away at random; the autoscaler replaces them.
provider:
  files: [../markets.yaml]
autoscaler:
  flags:
    scan-interval: 2s
    scale-down-unneeded-time: 20s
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
        replicas: 30
        selector: { matchLabels: { app: web } }
        template:
          metadata: { labels: { app: web } }
          spec:
            tolerations: [{ key: kwok-provider, operator: Exists }]
            containers:
              - { name: main, image: pause, resources: { requests: { cpu: "3" } } }
  - wait: { runningPods: 30 }
  - simulation: { groups: { spot: { interruption: { meanLifetime: 2m, notice: 5s } } } }
  - sleep: 1m
  - simulation: { groups: { spot: { interruption: null } } }
  # Kubernetes takes about a minute to clear the pods of a node that is gone.
  - sleep: 70s
  - wait: { runningPods: 30, readyNodes: 30 }
thresholds:
  interruptions: { min: 1 }
  podsNeverBound: { max: 0 }
