{{- if eq .Values.tls.mode "cert-manager" }}
{{- $name := include "provider.name" . }}
{{- $duration := printf "%dh" (mul .Values.tls.validityDays 24) }}
{{- $issuer := .Values.tls.certManager.issuerRef }}
{{- if not $issuer }}
{{- $issuer = dict "name" (printf "%s-ca" $name) "kind" "Issuer" }}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "provider.metadata" (dict "root" . "suffix" "-self-signed") }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "provider.metadata" (dict "root" . "suffix" "-ca") }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: {{ $duration }}
  # Certificates issued before a renewal must stay valid after it.
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-self-signed, kind: Issuer}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "provider.metadata" (dict "root" . "suffix" "-ca") }}
spec:
  ca: {secretName: {{ $name }}-ca}
{{- end }}
{{- range $side := list "server" "client" }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "provider.metadata" (dict "root" $ "suffix" (printf "-%s" $side)) }}
spec:
  secretName: {{ $name }}-{{ $side }}
  commonName: {{ $name }}-{{ $side }}
  duration: {{ $duration }}
  usages: [digital signature, key encipherment, {{ $side }} auth]
  {{- if eq $side "server" }}
  dnsNames: [{{ include "provider.host" $ }}]
  {{- end }}
  issuerRef: {{ toJson $issuer }}
{{- end }}
{{- end }}
