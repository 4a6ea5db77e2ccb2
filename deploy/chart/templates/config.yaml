{{- if not .Values.existingConfigMaps.config }}
{{- $groups := .Values.config.nodegroups | default dict }}
{{- if and $groups.fromNodeLabelKey $groups.fromNodeAnnotationKey }}
{{- fail "config.nodegroups has both grouping keys; to group by annotation, set config.nodegroups.fromNodeLabelKey to null" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
{{ include "provider.metadata" (dict "root" . "suffix" "-config") }}
data:
  config: |
    {{- set (deepCopy .Values.config) "configmap" (dict "name" (include "provider.templatesConfigMap" .)) | toYaml | nindent 4 }}
{{- end }}
