# yaml-language-server: $schema=../../schema/scenario.schema.json
name: a nightly job
description: Twelve pods of ten minutes each, at two in the morning. How long do they wait, and what does the night cost?
startAt: "01:50"
provider:
  simulation:
    defaults: { bootDelay: 60s }
steps:
  - apply:
      apiVersion: batch/v1
      kind: CronJob
      metadata: { name: report }
      spec:
        schedule: "0 2 * * *"
        jobTemplate:
          spec:
            parallelism: 12
            completions: 12
            template:
              metadata:
                annotations: { kwok-grpc-provider/runs-for: 10m }
              spec:
                restartPolicy: Never
                nodeSelector: { kwok-nodegroup: general }
                tolerations: [{ key: kwok-provider, operator: Exists }]
                containers: [{ name: main, image: pause, resources: { requests: { cpu: 3 } } }]
  - sleep: 40m
thresholds:
  podWaitMax: { max: 2m }
  nodeHours: { max: 5 }
