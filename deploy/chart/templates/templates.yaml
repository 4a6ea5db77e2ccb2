{{- if and (not .Values.existingConfigMaps.config) (eq .Values.config.readNodesFrom "configmap") }}
{{- if not .Values.templates }}
{{- fail "templates is empty; add a Node for each group, or set existingConfigMaps.config" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
{{ include "provider.metadata" (dict "root" . "suffix" "-templates") }}
data:
  {{- if kindIs "string" .Values.templates }}
  templates: {{ toJson .Values.templates }}
  {{- else }}
  templates: |
    {{- dict "apiVersion" "v1" "kind" "List" "items" .Values.templates | toYaml | nindent 4 }}
  {{- end }}
{{- end }}
