# Values for kwok's own chart, which also needs its stage-fast chart.
# Skip both if the provider's chart runs the controllers (kwok.enabled): they would compete for the nodes.

# On a fake node it would be reported as running, and never run.
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{ key: kwok.x-k8s.io/node, operator: DoesNotExist }]
