{{/* Takes (list $ LABELS_AS_YAML). */}}
{{- define "provider.podMetadata" -}}
{{- $values := (first .).Values -}}
metadata:
  labels:
    {{- merge (last . | fromYaml) $values.podLabels $values.commonLabels | toYaml | nindent 4 }}
  {{- with merge (dict) $values.podAnnotations $values.commonAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* Node selector terms are alternatives, so each of the user's gets the rule against fake nodes. */}}
{{- define "provider.affinity" -}}
{{- $affinity := deepCopy .Values.affinity -}}
{{- $node := $affinity.nodeAffinity | default dict -}}
{{- $terms := dig "requiredDuringSchedulingIgnoredDuringExecution" "nodeSelectorTerms" list $node | default (list dict) -}}
{{- range $terms -}}
{{- $_ := set . "matchExpressions" (append (.matchExpressions | default list) (dict "key" "kwok.x-k8s.io/node" "operator" "DoesNotExist")) -}}
{{- end -}}
{{- $_ := set $node "requiredDuringSchedulingIgnoredDuringExecution" (dict "nodeSelectorTerms" $terms) -}}
{{- set $affinity "nodeAffinity" $node | toYaml -}}
{{- end }}

{{- define "provider.podSettings" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile: {type: RuntimeDefault}
affinity:
  {{- include "provider.affinity" . | nindent 2 }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.tolerations }}
tolerations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with .Values.global.imagePullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ if kindIs "string" . }}{{ quote . }}{{ else }}{{ quote .name }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Takes (list $ VALUES), where VALUES has image and resources. */}}
{{- define "provider.containerSettings" -}}
{{- $root := first . -}}
{{- $image := (last .).image -}}
{{- $name := list ($root.Values.global.imageRegistry | default $image.registry) $image.repository | compact | join "/" -}}
image: {{ printf "%s:%s" $name ($image.tag | default $root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
resources:
  {{- (last .).resources | default dict | toYaml | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
