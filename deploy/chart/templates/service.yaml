apiVersion: v1
kind: Service
{{ include "provider.metadata" (dict "root" .) }}
spec:
  selector:
    {{- include "provider.selector" (list . "provider") | nindent 4 }}
  ports:
    - {name: grpc, port: 8086, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}
