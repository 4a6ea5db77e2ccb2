{{- if eq .Values.tls.mode "generated" }}
{{- $name := include "provider.name" . }}
{{- $data := dict }}
{{- range $side := list "server" "client" }}
{{- $_ := set $data $side (lookup "v1" "Secret" $.Release.Namespace (printf "%s-%s" $name $side)).data }}
{{- end }}
{{- /* The CA's key is not kept, so the two are only ever replaced together. */}}
{{- if not (and $data.server $data.client) }}
{{- $days := int .Values.tls.validityDays }}
{{- $ca := genCA (printf "%s-ca" $name) $days }}
{{- $hosts := list (include "provider.host" .) (printf "%s.%s" $name .Release.Namespace) $name "localhost" }}
{{- range $side, $pair := dict "server" (genSignedCert $name (list "127.0.0.1") $hosts $days $ca) "client" (genSignedCert "cluster-autoscaler" nil nil $days $ca) }}
{{- $_ := set $data $side (dict "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) "ca.crt" (b64enc $ca.Cert)) }}
{{- end }}
{{- end }}
{{- range $side, $files := $data }}
---
apiVersion: v1
kind: Secret
{{ include "provider.metadata" (dict "root" $ "suffix" (printf "-%s" $side)) }}
type: kubernetes.io/tls
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
{{- end }}
