{{- if not .Values.keepNodesOnUninstall }}
{{- $hook := dict "helm.sh/hook" "pre-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
apiVersion: batch/v1
kind: Job
{{ include "provider.metadata" (dict "root" . "suffix" "-cleanup" "component" "cleanup" "annotations" $hook) }}
spec:
  backoffLimit: 2
  template:
    {{- include "provider.podMetadata" (list . (include "provider.selector" (list . "cleanup"))) | nindent 4 }}
    spec:
      serviceAccountName: {{ include "provider.name" . }}-cleanup
      restartPolicy: Never
      {{- include "provider.podSettings" . | nindent 6 }}
      containers:
        - name: cleanup
          {{- include "provider.containerSettings" (list . .Values) | nindent 10 }}
          args:
            - cleanup
            - --name={{ include "provider.owner" . }}
            - --namespace={{ .Release.Namespace }}
            # A running provider would top its groups up again.
            - --stop-deployment={{ include "provider.name" . }}
{{- end }}
