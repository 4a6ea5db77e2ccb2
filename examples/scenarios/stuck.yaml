# yaml-language-server: $schema=../../schema/scenario.schema.json
name: what is stuck, and why
description: One workload fits no group, and another keeps three almost empty nodes. Ask `explain` about them.
steps:
  - pods: { name: huge, count: 2, cpu: 48 }
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: { name: cache }
      spec:
        replicas: 3
        selector: { matchLabels: { app: cache } }
        template:
          metadata: { labels: { app: cache } }
          spec:
            tolerations: [{ key: kwok-provider, operator: Exists }]
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  - { topologyKey: kubernetes.io/hostname, labelSelector: { matchLabels: { app: cache } } }
            containers: [{ name: main, image: pause, resources: { requests: { cpu: 100m } } }]
  - sleep: 25m
