{{- if .Values.kwok.enabled }}
{{- range $index, $partition := .Values.config.partitions | default (list "a") }}
{{- $selector := printf "%s\nkwok-grpc-provider/partition: %q" (include "provider.selector" (list $ "kwok")) $partition }}
{{- $suffix := ternary $partition (sha256sum $partition | trunc 8) (regexMatch "^[a-z0-9-]{1,9}$" $partition) }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "provider.metadata" (dict "root" $ "suffix" (printf "-kwok-%s" $suffix) "component" "kwok") }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- $selector | nindent 6 }}
  template:
    {{- include "provider.podMetadata" (list $ $selector) | nindent 4 }}
    spec:
      serviceAccountName: {{ include "provider.name" $ }}-kwok
      {{- include "provider.podSettings" $ | nindent 6 }}
      containers:
        - name: kwok
          {{- include "provider.containerSettings" (list $ $.Values.kwok) | nindent 10 }}
          args:
            - --config=/etc/kwok/kwok.yaml
            - --manage-nodes-with-annotation-selector=kwok.x-k8s.io/node=fake
            - --manage-nodes-with-label-selector=kwok-partition={{ $partition }}
            - --node-lease-duration-seconds={{ int $.Values.kwok.leaseSeconds }}
            - --cidr=100.{{ add 64 (mod $index 64) }}.0.1/16
            - --server-address=0.0.0.0:10247
          readinessProbe:
            httpGet: {path: /healthz, port: 10247}
          livenessProbe:
            httpGet: {path: /healthz, port: 10247}
            timeoutSeconds: 5
            failureThreshold: 6
          volumeMounts:
            - {name: config, mountPath: /etc/kwok, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: {{ include "provider.name" $ }}-kwok
{{- end }}
{{- end }}
