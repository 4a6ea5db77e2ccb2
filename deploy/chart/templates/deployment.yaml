{{- $selector := include "provider.selector" (list . "provider") -}}
{{- $hasTls := ne .Values.tls.mode "off" -}}
apiVersion: apps/v1
kind: Deployment
{{ include "provider.metadata" (dict "root" .) }}
spec:
  # Two providers with one name would both act on the same requests.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    {{- include "provider.podMetadata" (list . $selector) | nindent 4 }}
    spec:
      serviceAccountName: {{ include "provider.name" . }}
      {{- include "provider.podSettings" . | nindent 6 }}
      containers:
        - name: provider
          {{- include "provider.containerSettings" (list . .Values) | nindent 10 }}
          args:
            - serve
            - --name={{ include "provider.owner" . }}
            - --namespace={{ .Release.Namespace }}
            - --config-map={{ include "provider.configMap" . }}
            - --listen=0.0.0.0:8086
            - --http-listen=0.0.0.0:8080
            - --on-cleanup=keep
            - --max-nodes={{ int .Values.maxNodes }}
            - --log-level={{ .Values.logLevel }}
            {{- if .Values.registerReady }}
            - --register-ready
            {{- end }}
            {{- if $hasTls }}
            - --tls-cert=/etc/provider/tls/tls.crt
            - --tls-key=/etc/provider/tls/tls.key
            - --tls-client-ca=/etc/provider/tls/ca.crt
            {{- else }}
            - --insecure
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 8086}
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          {{- if $hasTls }}
          volumeMounts:
            - {name: tls, mountPath: /etc/provider/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: {{ include "provider.secret" (list . "server") | quote }}
          {{- end }}
