# The groups that a lab starts with. Try your own with `lab up -f FILE` or `serve -f FILE`.
apiVersion: v1alpha1
readNodesFrom: configmap
nodegroups:
  fromNodeLabelKey: kwok-nodegroup
nodes:
  gpuConfig:
    gpuLabelKey: accelerator
    availableGPUTypes: { nvidia-l4: {} }
---
apiVersion: v1
kind: Node
metadata:
  name: general
  labels: { kwok-nodegroup: general, kubernetes.io/os: linux, kubernetes.io/arch: amd64 }
  annotations: { cluster-autoscaler.kwok.nodegroup/max-count: "10000" }
status:
  capacity: { cpu: "4", memory: 16Gi, pods: "110" }
---
apiVersion: v1
kind: Node
metadata:
  name: large
  labels: { kwok-nodegroup: large, kubernetes.io/os: linux, kubernetes.io/arch: amd64 }
  annotations: { cluster-autoscaler.kwok.nodegroup/max-count: "1000" }
status:
  capacity: { cpu: "32", memory: 128Gi, pods: "110" }
---
apiVersion: v1
kind: Node
metadata:
  name: gpu
  labels: { kwok-nodegroup: gpu, accelerator: nvidia-l4, kubernetes.io/os: linux, kubernetes.io/arch: amd64 }
  annotations: { cluster-autoscaler.kwok.nodegroup/max-count: "100" }
spec:
  taints: [{ key: nvidia.com/gpu, effect: NoSchedule }]
status:
  capacity: { cpu: "8", memory: 32Gi, pods: "110", nvidia.com/gpu: "1" }
