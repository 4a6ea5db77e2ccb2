# The node group on which the autoscaler's own e2e suite runs. docs/contributors.md has the lab's command.
apiVersion: v1alpha1
readNodesFrom: configmap
nodegroups:
  fromNodeLabelKey: kwok-nodegroup
# The suite's pods have no toleration.
nodes: { skipTaint: true }
---
apiVersion: v1
kind: Node
metadata:
  name: workers
  labels: { kwok-nodegroup: workers, kubernetes.io/os: linux, kubernetes.io/arch: amd64 }
  annotations:
    cluster-autoscaler.kwok.nodegroup/min-count: "3"
    cluster-autoscaler.kwok.nodegroup/max-count: "6"
status:
  capacity: { cpu: "4", memory: 16Gi, pods: "110" }
---
# No driver runs on a fake node, so this stands for what the suite's would publish.
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: { name: workers-gpus }
spec:
  driver: gpu.example.com
  nodeName: workers
  pool: { name: workers, generation: 1, resourceSliceCount: 1 }
  devices: [{ name: gpu-0 }, { name: gpu-1 }, { name: gpu-2 }, { name: gpu-3 }]
