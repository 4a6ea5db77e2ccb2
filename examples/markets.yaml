# Groups for the scenarios about prices: one shape at two prices, and a larger, dearer one.
apiVersion: v1alpha1
readNodesFrom: configmap
nodegroups: { fromNodeLabelKey: pool }
simulation:
  defaults: { bootDelay: { min: 2s, max: 6s } }
  groups:
    spot: { pricePerHour: 0.06 }
    on-demand: { pricePerHour: 0.19 }
    roomy: { pricePerHour: 0.6 }
---
kind: Node
metadata: { labels: { pool: spot } }
status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } }
---
kind: Node
metadata: { labels: { pool: on-demand } }
status: { capacity: { cpu: "4", memory: 16Gi, pods: "110" } }
---
kind: Node
metadata: { labels: { pool: roomy } }
status: { capacity: { cpu: "6", memory: 16Gi, pods: "110" } }
