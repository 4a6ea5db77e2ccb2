apiVersion: v1
kind: ConfigMap
{{ include "provider.metadata" (dict "root" . "suffix" "-cloud-config") }}
data:
  cloud-config.yaml: |
    address: {{ include "provider.host" . }}:8086
    {{- if ne .Values.tls.mode "off" }}
    cert: /etc/provider/tls/tls.crt
    key: /etc/provider/tls/tls.key
    cacert: /etc/provider/tls/ca.crt
    {{- end }}
