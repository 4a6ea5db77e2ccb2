# The values of the autoscaler's Helm chart, as the sample's cluster runs it.
image:
  tag: v1.36.1
autoDiscovery:
  clusterName: shop
extraArgs:
  scale-down-unneeded-time: 3m
  scale-down-delay-after-add: 2m
  scale-down-utilization-threshold: 0.6
  unremovable-node-recheck-timeout: 1m
  skip-nodes-with-local-storage: false
  expander: priority,least-waste
  emit-per-nodegroup-metrics: true
expanderPriorities: |
  50:
    - .*spot.*
  10:
    - .*
