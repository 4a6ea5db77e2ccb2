apiVersion: v1alpha1
readNodesFrom: configmap
nodegroups: { fromNodeLabelKey: pool }
simulation:
  defaults: # for every group
    bootDelay: { min: 20s, max: 40s }
  groups: # over the defaults, key by key
    spot: { capacity: 10 }
---
kind: Node
metadata: { labels: { pool: spot } }
status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } }
