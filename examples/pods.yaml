# Twenty pods that no node has room for yet: `pools apply -f` makes them, and `pools delete -f` removes them.
apiVersion: kwok.sigs.run-ai.com/v1beta1
kind: DeploymentPool
metadata: { name: demo }
spec:
  deploymentCount: 1
  deploymentTemplate:
    spec:
      replicas: 20
      template:
        spec:
          containers: [{ name: main, image: pause, resources: { requests: { cpu: "2", memory: 4Gi } } }]
