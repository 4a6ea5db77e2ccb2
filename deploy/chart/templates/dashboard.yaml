{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "provider.metadata" (dict "root" . "suffix" "-dashboard" "labels" .Values.dashboard.labels) }}
data:
  kwok-grpc-provider.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
