{{- define "provider.name" -}}
{{- $default := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- .Values.fullnameOverride | default $default | trunc 48 | trimSuffix "-" -}}
{{- end }}

{{/* Cluster-wide names hold the namespace, so that releases of one name can live side by side. */}}
{{- define "provider.clusterName" -}}
{{ include "provider.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "provider.owner" -}}
{{- $full := printf "%s.%s" .Release.Name .Release.Namespace -}}
{{- $short := printf "%s-%s" ($full | trunc 50 | replace "." "-") (sha256sum $full | trunc 8) -}}
{{- .Values.providerName | default (ternary $full $short (le (len $full) 63)) -}}
{{- end }}

{{- define "provider.state" -}}
kwok-grpc-provider-state-{{ include "provider.owner" . }}
{{- end }}

{{- define "provider.configMap" -}}
{{ .Values.existingConfigMaps.config | default (printf "%s-config" (include "provider.name" .)) }}
{{- end }}

{{- define "provider.templatesConfigMap" -}}
{{ ternary (printf "%s-templates" (include "provider.name" .)) .Values.existingConfigMaps.templates (empty .Values.existingConfigMaps.config) }}
{{- end }}

{{/* Takes (list $ "server") or (list $ "client"). */}}
{{- define "provider.secret" -}}
{{- $root := first . -}}
{{- if eq $root.Values.tls.mode "existing" -}}
{{- $key := printf "%sSecret" (last .) -}}
{{ required (printf "tls.mode is existing, so set tls.existing.%s to a Secret with tls.crt, tls.key and ca.crt" $key) (get $root.Values.tls.existing $key) }}
{{- else -}}
{{ include "provider.name" $root }}-{{ last . }}
{{- end -}}
{{- end }}

{{- define "provider.host" -}}
{{ include "provider.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "provider.selector" -}}
app.kubernetes.io/name: {{ (first .).Chart.Name }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes a dict: root, and optionally suffix, component, clusterWide, labels, annotations. */}}
{{- define "provider.metadata" -}}
{{- $root := .root -}}
{{- $own := include "provider.selector" (list $root (.component | default "provider")) | fromYaml -}}
{{- $_ := set $own "app.kubernetes.io/version" $root.Chart.AppVersion -}}
metadata:
  {{- if .clusterWide }}
  name: {{ include "provider.clusterName" $root }}{{ .suffix }}
  {{- else }}
  name: {{ include "provider.name" $root }}{{ .suffix }}
  namespace: {{ $root.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- merge $own (.labels | default dict) $root.Values.commonLabels | toYaml | nindent 4 }}
  {{- with merge (dict) (.annotations | default dict) $root.Values.commonAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* Binds a component's service account to its role of the same name. Takes what provider.metadata takes. */}}
{{- define "provider.binding" -}}
{{- $kind := ternary "ClusterRole" "Role" (not (empty .clusterWide)) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "provider.metadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ (include "provider.metadata" . | fromYaml).metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "provider.name" .root }}{{ .suffix }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{/* Takes (list $ KIND VALUE): "true" if the templates hold that kind, or extraRights.VALUE is set. */}}
{{- define "provider.uses" -}}
{{- $values := (first .).Values -}}
{{- $text := ternary (toString $values.templates) (toYaml $values.templates) (kindIs "string" $values.templates) -}}
{{- if or (get ($values.extraRights | default dict) (last .)) (contains (index . 1) $text) }}true{{ end -}}
{{- end }}
