# Runs a sweep as five pods, each with labs of its own inside. It needs no access to the cluster that hosts it.
#   kubectl create configmap sweep --from-file=scenario.yaml   # and each file that it names
#   kubectl apply -f sweep-job.yaml
# Afterwards, wherever the volume is mounted: kwok-grpc-provider sweep merge shard-* --out sweep
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: sweep-results }
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: 10Gi } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: sweep }
spec:
  completionMode: Indexed
  completions: 5 # the same as in --shard
  parallelism: 5
  backoffLimitPerIndex: 2 # a new pod goes on where the last one stopped
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: sweep
          # Yours, from `docker build --target lab`. Without a tag, an image that was loaded into the nodes is not used.
          image: kwok-grpc-provider-lab:0.1.0
          args:
            - sweep
            - /scenario/scenario.yaml
            - --shard=$(INDEX)/5
            - --out=/results/shard-$(INDEX)
          env:
            - name: INDEX
              valueFrom:
                fieldRef: { fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']" }
          # No CPU limit: throttling would show up as pod wait.
          resources:
            requests: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scenario, mountPath: /scenario, readOnly: true }
            - { name: results, mountPath: /results }
      volumes:
        - { name: scenario, configMap: { name: sweep } }
        - { name: results, persistentVolumeClaim: { claimName: sweep-results } }
