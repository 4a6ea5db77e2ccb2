{{- if .Values.kwok.enabled }}
{{- $local := dict "root" . "suffix" "-kwok" "component" "kwok" }}
{{- $wide := merge (dict "clusterWide" true) $local }}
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
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, delete]
  - apiGroups: [""]
    resources: [nodes/status, pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update]
---
{{ include "provider.binding" $wide }}
{{- end }}
