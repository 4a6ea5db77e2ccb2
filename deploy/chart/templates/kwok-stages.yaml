{{- if .Values.kwok.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "provider.metadata" (dict "root" . "suffix" "-kwok" "component" "kwok") }}
data:
  stages.yaml: |
    {{- .Files.Get "files/kwok-stages.yaml" | nindent 4 }}
{{- end }}
