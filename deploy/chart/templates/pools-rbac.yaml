{{- if (.Values.pools).enabled }}
{{- $local := dict "root" . "suffix" "-pools" "component" "pools" }}
{{- $wide := merge (dict "clusterWide" true) $local }}
{{- $plurals := list "nodepools" "deploymentpools" "podpools" "jobpools" "daemonsetpools" "statefulsetpools" }}
apiVersion: v1
kind: ServiceAccount
{{ include "provider.metadata" $local }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "provider.metadata" $wide }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      {{- range $plurals }}
      - {{ . }}.kwok.sigs.run-ai.com
      {{- end }}
    verbs: [get, create, patch]
  - apiGroups: [kwok.sigs.run-ai.com]
    resources: {{ toJson $plurals }}
    verbs: [get, list, watch]
  - apiGroups: [kwok.sigs.run-ai.com]
    resources:
      {{- range $plurals }}
      - {{ . }}/status
      {{- end }}
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes, pods, persistentvolumes, persistentvolumeclaims]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments, daemonsets, statefulsets]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  # To notice kwok-operator.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
---
{{ include "provider.binding" $wide }}
{{- end }}
