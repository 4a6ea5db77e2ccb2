# docs/chart.md describes every value.
global:
  imageRegistry: ""
  imagePullSecrets: []

image:
  # No image is published: build the Dockerfile, and load or push it.
  registry: ""
  repository: kwok-grpc-provider
  tag: ""
  pullPolicy: IfNotPresent

fullnameOverride: ""

# Marks this release's nodes. Default: RELEASE.NAMESPACE.
providerName: ""

# The provider's config document, `simulation` included. Edits apply without a restart.
config:
  apiVersion: v1alpha1
  readNodesFrom: configmap
  nodegroups:
    # Set this to null to group by fromNodeAnnotationKey.
    fromNodeLabelKey: kwok-nodegroup
  partitions: [a]

# A list of Nodes, or YAML text as from --set-file.
templates:
  - apiVersion: v1
    kind: Node
    metadata:
      name: general
      labels: { kwok-nodegroup: general, kubernetes.io/os: linux, kubernetes.io/arch: amd64 }
      annotations: { cluster-autoscaler.kwok.nodegroup/max-count: "1000" }
    status:
      capacity: { cpu: "4", memory: 16Gi, pods: "110" }

existingConfigMaps:
  # Replaces `config` and `templates`.
  config: ""
  # The ConfigMap that the existing config names; the provider may read no other.
  templates: kwok-provider-templates

extraRights:
  # It is granted anyway if `templates` holds that kind; set it for existingConfigMaps.
  resourceSlices: false
  # It is granted anyway, unless config.nodes.skipCSINode is set.
  csiNodes: false
  # To evict pods, for an interruption with `drain`. It is granted anyway if `config` has one.
  evictions: false

registerReady: false
maxNodes: 50000
logLevel: info
extraArgs: []

tls:
  # generated, cert-manager, existing or "off"
  mode: generated
  # The autoscaler reads its certificate only at start, so they are long-lived.
  validityDays: 3650
  certManager:
    # Empty: a CA of this release's own.
    issuerRef: {}
  existing:
    serverSecret: ""
    clientSecret: ""

networkPolicy:
  enabled: false
  grpcFrom:
    - podSelector:
        matchLabels: { app.kubernetes.io/name: externalgrpc-cluster-autoscaler }
  # Empty: from anywhere.
  metricsFrom: []

serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}

dashboard:
  enabled: false
  labels: { grafana_dashboard: "1" }

kwok:
  # One controller per entry of config.partitions, in place of kwok's own chart.
  enabled: false
  image:
    registry: registry.k8s.io
    repository: kwok/kwok
    tag: v0.7.0
    pullPolicy: IfNotPresent
  leaseSeconds: 40
  resources:
    requests: { cpu: 100m, memory: 128Mi }

pools:
  # Runs `pools serve`, which may create workloads in every namespace.
  enabled: false

keepNodesOnUninstall: false

resources:
  requests: { cpu: 100m, memory: 192Mi }
  limits: { memory: 1Gi }

commonLabels: {}
commonAnnotations: {}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
# The rule that keeps pods off fake nodes is added to whatever is set here.
affinity: {}
priorityClassName: ""
