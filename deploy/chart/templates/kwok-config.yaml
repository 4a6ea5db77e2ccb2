{{- if .Values.kwok.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "provider.metadata" (dict "root" . "suffix" "-kwok" "component" "kwok") }}
data:
  kwok.yaml: |
    {{- .Files.Get "files/kwok.yaml" | replace "POD_TIME" (.Files.Get "files/pod-time.jq" | toJson) | nindent 4 }}
{{- end }}
