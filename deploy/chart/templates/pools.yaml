{{- if (.Values.pools).enabled }}
{{- $selector := include "provider.selector" (list . "pools") }}
apiVersion: apps/v1
kind: Deployment
{{ include "provider.metadata" (dict "root" . "suffix" "-pools" "component" "pools") }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    {{- include "provider.podMetadata" (list . $selector) | nindent 4 }}
    spec:
      serviceAccountName: {{ include "provider.name" . }}-pools
      {{- include "provider.podSettings" . | nindent 6 }}
      containers:
        - name: pools
          {{- include "provider.containerSettings" (list . .Values) | nindent 10 }}
          args:
            - pools
            - serve
            - --partitions={{ .Values.config.partitions | default (list "a") | join "," }}
{{- end }}
