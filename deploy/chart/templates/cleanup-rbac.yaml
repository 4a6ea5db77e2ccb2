{{- if not .Values.keepNodesOnUninstall }}
{{- /* Hooks, so that these rights exist only during an uninstall. */}}
{{- $hook := dict "helm.sh/hook" "pre-delete" "helm.sh/hook-weight" "-1" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $local := dict "root" . "suffix" "-cleanup" "component" "cleanup" "annotations" $hook }}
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
    verbs: [list, delete]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, delete]
---
{{ include "provider.binding" $wide }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "provider.metadata" $local }}
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: [{{ include "provider.name" . }}]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ include "provider.state" . }}]
    verbs: [get, delete]
---
{{ include "provider.binding" $local }}
{{- end }}
