import { mkdirSync, writeFileSync } from "node:fs";

const [workloads, replicas, request, target] = [200, 25, 0.5, 70];
const nodes = 80;

const hpa = (name) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name },
  spec: {
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name },
    maxReplicas: 4 * replicas,
    metrics: [
      {
        type: "Resource",
        resource: { name: "cpu", target: { type: "Utilization", averageUtilization: target } },
      },
    ],
  },
});

/** A point each minute, so that every HPA has a new reading at each sync. Every fourth workload also has a spike. */
function traffic(workload, index) {
  const spikeAt = index % 4 === 0 ? 2 + (index % 7) : Infinity;
  const points = Array.from({ length: 31 }, (_, minute) => {
    const factor = (minute >= spikeAt && minute < spikeAt + 5 ? 1.6 : 1) + 0.05 * Math.sin(index + minute);
    return [`${minute}m`, (factor * replicas * request * target) / 100];
  });
  return { traffic: { workload, points } };
}

/** Writes half an hour of 200 HPAs over 5,000 pods, and returns the file's path. */
export function writeHpaScenario() {
  const names = Array.from({ length: workloads }, (_, index) => `app-${index}`);
  const template = {
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name: "large",
      labels: { pool: "large" },
      annotations: { "cluster-autoscaler.kwok.nodegroup/desired-count": String(nodes) },
    },
    status: { capacity: { cpu: "32", memory: "128Gi", pods: "110" } },
  };
  const scenario = {
    provider: {
      config: {
        apiVersion: "v1alpha1",
        readNodesFrom: "configmap",
        nodegroups: { fromNodeLabelKey: "pool" },
      },
      templates: [template],
      simulation: { defaults: { bootDelay: "60s" } },
    },
    setup: [
      { wait: { readyNodes: nodes } },
      { parallel: names.map((name) => ({ pods: { name, count: replicas, cpu: request, startsIn: "20s" } })) },
      { wait: { runningPods: workloads * replicas, timeout: "30m" } },
      { apply: names.map(hpa) },
    ],
    steps: [{ parallel: names.map(traffic) }],
  };
  const file = "results/speed/hpas.json";
  mkdirSync("results/speed", { recursive: true });
  writeFileSync(file, JSON.stringify(scenario));
  return file;
}
