provider:
  simulation: { defaults: { bootDelay: 90s } }
steps:
  - pods: { name: web, count: 20, cpu: 1, startsIn: 30s }
  - apply:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: { name: web }
      spec:
        scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
        maxReplicas: 200
        metrics:
          [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 80 } } }]
  - wait: { runningPods: 20 }
  - name: spike
    traffic: { workload: web, points: [[0s, 16], [2m, 16], [4m, 48], [20m, 48]] }
measureFrom: spike
