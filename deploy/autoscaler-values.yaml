# Values for the upstream cluster-autoscaler chart (checked with 9.59.0).
# Install it in the provider's namespace. The provider chart's notes print the command, with the right image tag.
cloudProvider: externalgrpc

# Never read, but without it the chart renders no Deployment.
autoDiscovery:
  clusterName: kwok

extraArgs:
  # The chart ignores cloudConfigPath for this provider.
  cloud-config: /etc/provider/config/cloud-config.yaml
  balancing-ignore-label: kwok-partition
  # At the default 5 requests a second, tainting 1,000 nodes for removal takes minutes.
  kube-client-qps: 500
  kube-client-burst: 1000
  # The chart's default, 4, logs every node in every loop.
  v: 1

extraVolumes:
  - name: provider-config
    configMap: { name: kwok-grpc-provider-cloud-config }
  - name: provider-tls
    # Absent when the provider's tls.mode is off.
    secret: { secretName: kwok-grpc-provider-client, optional: true }

extraVolumeMounts:
  - { name: provider-config, mountPath: /etc/provider/config, readOnly: true }
  - { name: provider-tls, mountPath: /etc/provider/tls, readOnly: true }

# On a fake node it would be reported as running, and never run.
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{ key: kwok.x-k8s.io/node, operator: DoesNotExist }]

securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  seccompProfile: { type: RuntimeDefault }

containerSecurityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
