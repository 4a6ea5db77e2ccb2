{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "provider.metadata" (dict "root" .) }}
spec:
  podSelector:
    matchLabels:
      {{- include "provider.selector" (list . "provider") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8086}]
      from: {{ toJson .Values.networkPolicy.grpcFrom }}
    - ports: [{port: 8080}]
      from: {{ toJson .Values.networkPolicy.metricsFrom }}
{{- end }}
