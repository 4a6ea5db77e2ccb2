# What kwok does to fake nodes and their pods, in labs and under the chart's controllers.
# There is no heartbeat stage: leases keep the nodes alive. Both put the text of pod-time.jq into each delay.
apiVersion: config.kwok.x-k8s.io/v1alpha1
kind: KwokConfiguration
options:
  # kwok's client has no rate limit; these are the bound.
  nodeLeaseParallelism: 16
  nodePlayStageParallelism: 16
  podPlayStageParallelism: 16
  # With paging, the list of each new node's pods can bypass the API server's cache and read every pod.
  enablePodsOnNodeSyncListPager: false
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: node-boots
spec:
  resourceRef: { apiGroup: v1, kind: Node }
  selector:
    matchExpressions:
      - {
          key: '.status.conditions.[] | select(.type == "Ready") | .status',
          operator: NotIn,
          values: ["True"],
        }
  next:
    statusTemplate: |
      {{ $time := Now | Quote }}
      phase: Running
      conditions:
      {{ range NodeConditions }}
      - { type: {{ Quote .type }}, status: {{ Quote .status }}, reason: {{ Quote .reason }}, message: "", lastHeartbeatTime: {{ $time }}, lastTransitionTime: {{ $time }} }
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-starts
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .status.phase, operator: In, values: [Pending] }
      - { key: .metadata.deletionTimestamp, operator: DoesNotExist }
  delay: { durationFrom: { expressionFrom: POD_TIME } }
  next:
    statusTemplate: |
      {{ $time := Now | Quote }}
      phase: Running
      startTime: {{ $time }}
      podIP: {{ PodIPWith .spec.nodeName false .metadata.uid .metadata.name .metadata.namespace | Quote }}
      conditions:
      - { type: Initialized, status: "True", lastTransitionTime: {{ $time }} }
      - { type: ContainersReady, status: "True", lastTransitionTime: {{ $time }} }
      - { type: Ready, status: "True", lastTransitionTime: {{ $time }} }
      containerStatuses:
      {{ range .spec.containers }}
      - { name: {{ Quote .name }}, image: {{ Quote .image }}, ready: true, restartCount: 0, state: { running: { startedAt: {{ $time }} } } }
      {{ end }}
---
# kwok plays a delayed stage even if the node has gone meanwhile, but no further one. So work that is lost never succeeds.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-works
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: '.metadata.annotations["kwok-grpc-provider/runs-for"]', operator: Exists }
      - { key: .spec.restartPolicy, operator: NotIn, values: [Always] }
      - { key: .status.phase, operator: In, values: [Running] }
      - { key: ".status.conditions.[].type", operator: NotIn, values: [kwok-grpc-provider/Worked] }
      - { key: .metadata.deletionTimestamp, operator: DoesNotExist }
  delay: { durationFrom: { expressionFrom: POD_TIME } }
  next:
    statusTemplate: |
      conditions:
      {{ range .status.conditions }}
      - {{ toJson . }}
      {{ end }}
      - { type: kwok-grpc-provider/Worked, status: "True", lastTransitionTime: {{ Now | Quote }} }
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: job-pod-succeeds
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - key: >-
          if .metadata.annotations["kwok-grpc-provider/runs-for"] then any(.status.conditions[]?; .type == "kwok-grpc-provider/Worked")
          else any(.metadata.ownerReferences[]?; .kind == "Job") end
        operator: In
        values: ["true"]
      - { key: .status.phase, operator: In, values: [Running] }
      - { key: .metadata.deletionTimestamp, operator: DoesNotExist }
  next:
    statusTemplate: |
      phase: Succeeded
      conditions:
      - { type: Ready, status: "False", reason: PodCompleted, lastTransitionTime: {{ Now | Quote }} }
      containerStatuses:
      {{ range .spec.containers }}
      - { name: {{ Quote .name }}, image: {{ Quote .image }}, ready: false, restartCount: 0, state: { terminated: { exitCode: 0, reason: Completed, finishedAt: {{ Now | Quote }} } } }
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-ends
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .metadata.deletionTimestamp, operator: Exists }
  delay: { durationFrom: { expressionFrom: POD_TIME } }
  next:
    delete: true
