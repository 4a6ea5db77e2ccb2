{{- $local := dict "root" . -}}
{{- $wide := dict "root" . "clusterWide" true -}}
apiVersion: v1
kind: ServiceAccount
{{ include "provider.metadata" $local }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "provider.metadata" $wide }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, create, patch, delete]
  # To end a readyDelay or a resourceDelay.
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  {{- if include "provider.uses" (list . "ResourceSlice" "resourceSlices") }}
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [create]
  {{- end }}
  {{- $skipsCsiNodes := and (.Values.config.nodes).skipCSINode (not .Values.existingConfigMaps.config) }}
  {{- if or (not $skipsCsiNodes) (include "provider.uses" (list . "CSINode" "csiNodes")) }}
  # Each node gets a CSINode, as from a kubelet.
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, create, patch, delete]
  {{- end }}
  {{- if or (get (.Values.extraRights | default dict) "evictions") (contains "drain: true" (toYaml .Values.config)) }}
  # To drain a node that has its notice.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  {{- end }}
---
{{ include "provider.binding" $wide }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "provider.metadata" $local }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: {{ list (include "provider.configMap" .) (include "provider.templatesConfigMap" .) | compact | toJson }}
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ include "provider.state" . }}]
    verbs: [get, create, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
{{ include "provider.binding" $local }}
