# Rendered from deploy/chart by deploy/render-manifests.sh. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: kwok-autoscaler
---
# Source: kwok-grpc-provider/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kwok-grpc-provider
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
---
# Source: kwok-grpc-provider/templates/cloud-config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: kwok-grpc-provider-cloud-config
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
data:
  cloud-config.yaml: |
    address: kwok-grpc-provider.kwok-autoscaler.svc:8086
    cert: /etc/provider/tls/tls.crt
    key: /etc/provider/tls/tls.key
    cacert: /etc/provider/tls/ca.crt

---
# Source: kwok-grpc-provider/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: kwok-grpc-provider-config
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
data:
  config: |
    apiVersion: v1alpha1
    configmap:
      name: kwok-grpc-provider-templates
    nodegroups:
      fromNodeLabelKey: kwok-nodegroup
    partitions:
    - a
    readNodesFrom: configmap

---
# Source: kwok-grpc-provider/templates/templates.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: kwok-grpc-provider-templates
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
data:
  templates: |
    apiVersion: v1
    items:
    - apiVersion: v1
      kind: Node
      metadata:
        annotations:
          cluster-autoscaler.kwok.nodegroup/max-count: "1000"
        labels:
          kubernetes.io/arch: amd64
          kubernetes.io/os: linux
          kwok-nodegroup: general
        name: general
      status:
        capacity:
          cpu: "4"
          memory: 16Gi
          pods: "110"
    kind: List

---
# Source: kwok-grpc-provider/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kwok-grpc-provider.kwok-autoscaler
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, create, patch, delete]
  # To end a readyDelay or a resourceDelay.
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  # Each node gets a CSINode, as from a kubelet.
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list, create, patch, delete]
---
# Source: kwok-grpc-provider/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kwok-grpc-provider.kwok-autoscaler
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kwok-grpc-provider.kwok-autoscaler
subjects:
  - kind: ServiceAccount
    name: kwok-grpc-provider
    namespace: "kwok-autoscaler"
---
# Source: kwok-grpc-provider/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kwok-grpc-provider
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: ["kwok-grpc-provider-config","kwok-grpc-provider-templates"]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kwok-grpc-provider-state-kwok-grpc-provider.kwok-autoscaler]
    verbs: [get, create, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
# Source: kwok-grpc-provider/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kwok-grpc-provider
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kwok-grpc-provider
subjects:
  - kind: ServiceAccount
    name: kwok-grpc-provider
    namespace: "kwok-autoscaler"

---
# Source: kwok-grpc-provider/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: kwok-grpc-provider
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/instance: "kwok-grpc-provider"
    app.kubernetes.io/component: provider
  ports:
    - {name: grpc, port: 8086, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}

---
# Source: kwok-grpc-provider/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kwok-grpc-provider
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
spec:
  # Two providers with one name would both act on the same requests.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: kwok-grpc-provider
      app.kubernetes.io/instance: "kwok-grpc-provider"
      app.kubernetes.io/component: provider
  template:
    metadata:
      labels:
        app.kubernetes.io/component: provider
        app.kubernetes.io/instance: kwok-grpc-provider
        app.kubernetes.io/name: kwok-grpc-provider
    spec:
      serviceAccountName: kwok-grpc-provider
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: kwok.x-k8s.io/node
                operator: DoesNotExist
      containers:
        - name: provider
          image: "kwok-grpc-provider:0.1.0"
          imagePullPolicy: IfNotPresent
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 192Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args:
            - serve
            - --name=kwok-grpc-provider.kwok-autoscaler
            - --namespace=kwok-autoscaler
            - --config-map=kwok-grpc-provider-config
            - --listen=0.0.0.0:8086
            - --http-listen=0.0.0.0:8080
            - --on-cleanup=keep
            - --max-nodes=50000
            - --log-level=info
            - --tls-cert=/etc/provider/tls/tls.crt
            - --tls-key=/etc/provider/tls/tls.key
            - --tls-client-ca=/etc/provider/tls/ca.crt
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
          volumeMounts:
            - {name: tls, mountPath: /etc/provider/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: "kwok-grpc-provider-server"

---
# Source: kwok-grpc-provider/templates/tls-cert-manager.yaml
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kwok-grpc-provider-ca
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
spec:
  isCA: true
  commonName: kwok-grpc-provider-ca
  secretName: kwok-grpc-provider-ca
  duration: 87600h
  # Certificates issued before a renewal must stay valid after it.
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: kwok-grpc-provider-self-signed, kind: Issuer}
---
# Source: kwok-grpc-provider/templates/tls-cert-manager.yaml
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kwok-grpc-provider-server
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
spec:
  secretName: kwok-grpc-provider-server
  commonName: kwok-grpc-provider-server
  duration: 87600h
  usages: [digital signature, key encipherment, server auth]
  dnsNames: [kwok-grpc-provider.kwok-autoscaler.svc]
  issuerRef: {"kind":"Issuer","name":"kwok-grpc-provider-ca"}
---
# Source: kwok-grpc-provider/templates/tls-cert-manager.yaml
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kwok-grpc-provider-client
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
spec:
  secretName: kwok-grpc-provider-client
  commonName: kwok-grpc-provider-client
  duration: 87600h
  usages: [digital signature, key encipherment, client auth]
  issuerRef: {"kind":"Issuer","name":"kwok-grpc-provider-ca"}

---
# Source: kwok-grpc-provider/templates/tls-cert-manager.yaml
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kwok-grpc-provider-self-signed
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
spec:
  selfSigned: {}
---
# Source: kwok-grpc-provider/templates/tls-cert-manager.yaml
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kwok-grpc-provider-ca
  namespace: "kwok-autoscaler"
  labels:
    app.kubernetes.io/component: provider
    app.kubernetes.io/instance: kwok-grpc-provider
    app.kubernetes.io/name: kwok-grpc-provider
    app.kubernetes.io/version: 0.1.0
spec:
  ca: {secretName: kwok-grpc-provider-ca}
