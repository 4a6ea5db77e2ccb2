// A shop's cluster of 30 to 55 nodes, in the manner of EKS, and 50 minutes of its load.
const zones = ["eu-west-1a", "eu-west-1b", "eu-west-1c"];
const poolLabel = "eks.amazonaws.com/nodegroup";
const types = {
  "m5.large": [1930, 7, 0.107],
  "m5.xlarge": [3920, 15, 0.214],
  "m6i.xlarge": [3920, 15, 0.214],
  "c5.2xlarge": [7910, 14, 0.384],
  "r5.xlarge": [3920, 30, 0.282],
};
const pools = {
  system: { types: ["m5.large"], sizes: [3, 3, 3] },
  general: { types: ["m5.xlarge"], sizes: [2, 20, 6] },
  "web-spot": { types: ["m5.xlarge", "m6i.xlarge"], sizes: [2, 40, 8], isSpot: true },
  "web-on-demand": { types: ["m5.xlarge"], sizes: [1, 40, 1], role: "web" },
  api: { types: ["m6i.xlarge"], sizes: [2, 30, 4] },
  batch: { types: ["c5.2xlarge"], sizes: [0, 30, 3] },
  data: { types: ["r5.xlarge"], sizes: [3, 9, 3] },
};

const flags = {
  "scale-down-unneeded-time": "3m",
  "scale-down-delay-after-add": "2m",
  "scale-down-utilization-threshold": "0.6",
  "unremovable-node-recheck-timeout": "1m",
  "skip-nodes-with-local-storage": "false",
  expander: "priority,least-waste",
  "emit-per-nodegroup-metrics": "true",
};
const priorities = { 50: [".*spot.*"], 10: [".*"] };

const templates = Object.entries(pools).flatMap(([pool, { types: own, sizes, isSpot, role }]) =>
  own.map((type, index) => ({
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name: `${pool}-${index}`,
      labels: {
        [poolLabel]: pool,
        role: role ?? pool.split("-")[0],
        "eks.amazonaws.com/capacityType": isSpot ? "SPOT" : "ON_DEMAND",
        "node.kubernetes.io/instance-type": type,
        "kubernetes.io/os": "linux",
      },
      annotations: Object.fromEntries(
        ["min", "max", "desired"].map((key, at) => [
          `cluster-autoscaler.kwok.nodegroup/${key}-count`,
          String(sizes[at]),
        ]),
      ),
    },
    status: { capacity: { cpu: `${types[type][0]}m`, memory: `${types[type][1]}Gi`, pods: "58" } },
  })),
);

function controller(kind, id, replicas, role, cpu, container = {}) {
  const [namespace, name] = id.split("/");
  const resources = { requests: { cpu, memory: "512Mi" } };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: { namespace, name },
    spec: {
      replicas,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name }, annotations: { "kwok-grpc-provider/starts-in": "15s" } },
        spec: {
          nodeSelector: role && { role },
          containers: [{ name, image: name, resources, ...container }],
        },
      },
    },
  };
}

const hpa = (name, averageUtilization) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { namespace: "shop", name },
  spec: {
    scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name },
    minReplicas: 2,
    maxReplicas: 120,
    metrics: [
      { type: "Resource", resource: { name: "cpu", target: { type: "Utilization", averageUtilization } } },
    ],
  },
});

const services = "cart search mail pay stock ratings images login admin prices ship audit".split(" ");
const objects = (version) => [
  ...["shop", "jobs", "data"].map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  controller("DaemonSet", "kube-system/node-agent", undefined, undefined, "100m"),
  controller("Deployment", "kube-system/coredns", 2, "system", "200m"),
  // The lab's autoscaler is no pod. This one only shows the dump its version and flags.
  controller("Deployment", "kube-system/cluster-autoscaler", 1, "system", "200m", {
    image: `cluster-autoscaler:v${version}`,
    command: ["./cluster-autoscaler", ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)],
  }),
  controller("Deployment", "shop/web", 30, "web", "900m"),
  controller("Deployment", "shop/api", 8, "api", "1500m"),
  ...services.map((name, at) => controller("Deployment", `shop/${name}`, 2 + (at % 3), "general", "500m")),
  controller("Deployment", "jobs/worker", 6, "batch", "3500m"),
  controller("StatefulSet", "data/kafka", 3, "data", "3"),
  {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { namespace: "shop", name: "api" },
    spec: { maxUnavailable: 1, selector: { matchLabels: { app: "api" } } },
  },
];

const minutes = (points) => Object.entries(points).map(([minute, value]) => [`${minute}m`, value]);
const curve = (workload, points) => ({ curve: { workload, hold: true, points: minutes(points) } });

export const production = (version) => ({
  name: "stand-in",
  speed: 1,
  provider: {
    config: {
      apiVersion: "v1alpha1",
      readNodesFrom: "configmap",
      nodegroups: { fromNodeLabelKey: poolLabel },
      nodes: { skipTaint: true },
    },
    templates,
    simulation: {
      defaults: { bootDelay: { min: "50s", max: "110s" } },
      groups: Object.fromEntries(
        Object.entries(pools).map(([pool, { types: own }]) => [
          pool,
          {
            offerings: own.map((type, at) => ({
              template: `${pool}-${at}`,
              zones,
              pricePerHour: types[type][2],
            })),
          },
        ]),
      ),
    },
  },
  autoscaler: { flags, priorities },
  setup: [
    { wait: { readyNodes: 28 } },
    { apply: objects(version) },
    { wait: { pendingPods: 0 } },
    { apply: [hpa("web", 60), hpa("api", 70)] },
  ],
  steps: [
    {
      parallel: [
        {
          traffic: {
            workload: "web",
            points: minutes({ 0: 16, 7: 16, 12: 36, 17: 36, 20: 12, 36: 12, 41: 22, 50: 22 }),
          },
        },
        { traffic: { workload: "api", points: minutes({ 0: 8, 8: 8, 13: 18, 20: 18, 23: 7, 50: 9 }) } },
        curve("worker", { 0: 6, 9: 20, 18: 4, 32: 16, 39: 8 }),
        curve("search", { 0: 3, 11: 18, 26: 5 }),
        curve("kafka", { 0: 3, 22: 5 }),
      ],
    },
    { sleep: "1h" },
  ],
});
