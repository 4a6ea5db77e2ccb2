# yaml-language-server: $schema=../../schema/scenario.schema.json
name: keeping up with a spike
description: Traffic triples in two minutes. What do placeholder pods, or a lower HPA target, buy, and what do they cost?
provider:
  simulation:
    defaults: { bootDelay: { p50: 90s, p99: 150s } }
steps:
  - pods: { name: web, count: 20, cpu: 1, startsIn: 30s, nodeSelector: { kwok-nodegroup: general } }
  - apply:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: { name: web }
      spec:
        scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
        minReplicas: 4
        maxReplicas: 200
        metrics:
          - type: Resource
            resource: { name: cpu, target: { type: Utilization, averageUtilization: 80 } }
  # Pods that any other may push off its node. Once pending, they have the autoscaler restore the room.
  - apply:
      - apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: { name: placeholder }
        value: -1
      - apiVersion: apps/v1
        kind: Deployment
        metadata: { name: placeholder }
        spec:
          replicas: 0
          selector: { matchLabels: { app: placeholder } }
          template:
            metadata: { labels: { app: placeholder } }
            spec:
              priorityClassName: placeholder
              nodeSelector: { kwok-nodegroup: general }
              tolerations: [{ key: kwok-provider, operator: Exists }]
              containers: [{ name: main, image: pause, resources: { requests: { cpu: 1 } } }]
  - traffic: { workload: web, points: [[0s, 16], [8m, 16]] }
  - name: spike
    traffic: { workload: web, points: [[0s, 16], [2m, 16], [4m, 48], [12m, 48], [14m, 16], [35m, 16]] }
measureFrom: spike
sweep:
  seeds: 3
  vary:
    steps[1].apply.spec.metrics[0].resource.target.averageUtilization: [80, 50]
    steps[2].apply[1].spec.replicas: [0, 20]
