// A language model wrote this cluster without sight of the search, so that it can measure what the search finds.
// The worths are on paper, as shares of a bill of about $23 an hour.
const safeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict";

/** Cores, GiB and the price of an hour on demand. */
const types = {
  "c6i.2xlarge": [8, 16, 0.34],
  "m6i.xlarge": [4, 16, 0.192],
  "m6i.2xlarge": [8, 32, 0.384],
  "m6i.4xlarge": [16, 64, 0.768],
  "r6i.xlarge": [4, 32, 0.252],
  "r6i.2xlarge": [8, 64, 0.504],
  "r6i.4xlarge": [16, 128, 1.008],
};

/** Pods select a pool, and the pool `render` has two groups. */
const groups = [
  { name: "general", pool: "general", type: "m6i.2xlarge", size: 25, min: 3, max: 60 },
  { name: "render-compute", pool: "render", type: "c6i.2xlarge", size: 2, min: 0, max: 20 },
  { name: "render-highmem", pool: "render", type: "r6i.2xlarge", size: 1, min: 0, max: 20 },
  { name: "ranking", pool: "ranking", type: "r6i.2xlarge", size: 9, min: 1, max: 20 },
  { name: "egress", pool: "egress", type: "m6i.2xlarge", size: 5, min: 2, max: 10 },
  { name: "platform", pool: "platform", type: "m6i.2xlarge", size: 5, min: 5, max: 10 },
];

const budget = { maxUnavailable: 1 };
const stateful = { kind: "StatefulSet", startsIn: 30, budget };

/** A row has the name, the replicas, a pod's millicores and GiB, and what is unusual. */
const workloads = Object.entries({
  general: [
    ["shop/web", 16, 1000, 2, { hpaMax: 40, budget: { maxUnavailable: "25%" } }],
    ["shop/api", 12, 1000, 2, { hpaMax: 30, budget: { maxUnavailable: "25%" } }],
    ["shop/checkout", 6, 750, 2, { hpaMax: 16, budget }],
    ["shop/search", 10, 3000, 3, { startsIn: 20 }],
    ["shop/catalog", 8, 1500, 4],
    ["shop/cart", 6, 1000, 2, { budget }],
    ["shop/pricing", 6, 1500, 3],
    ["shop/inventory", 5, 1000, 3],
    ["shop/promotions", 4, 500, 1],
    ["shop/reviews", 4, 500, 1],
    ["shop/wishlist", 4, 250, 0.5],
    ["orders/order-service", 6, 1500, 4, { budget }],
    ["orders/shipping", 4, 750, 2],
    ["orders/returns", 3, 250, 1],
    ["orders/tax", 4, 500, 1],
    ["finance/invoicing", 6, 3000, 4, { startsIn: 20 }],
    ["finance/payments", 4, 1000, 2, { budget }],
    ["finance/fraud", 4, 2000, 6],
    ["accounts/auth", 6, 750, 1, { budget }],
    ["accounts/profile", 4, 500, 1],
    ["accounts/consent", 4, 100, 0.25],
    ["edge/gateway", 6, 2000, 2, { budget }],
    ["edge/image-proxy", 4, 1250, 2],
    ["data/postgres", 3, 3500, 14, { ...stateful, annotations: { [safeToEvict]: "false" } }],
    ["data/rabbitmq", 3, 1000, 4, stateful],
    ["data/redis", 3, 1500, 6, stateful],
    ["kube-system/coredns", 3, 200, 0.25, { budget }],
  ],
  render: [["media/transcoder", 6, 3500, 6]],
  ranking: [
    ["ml/recommender", 6, 3000, 35, { startsIn: 30 }],
    ["ml/similar-items", 3, 3000, 35, { startsIn: 30 }],
  ],
  egress: [
    ["outbound/webhooks", 5, 900, 2, { perNode: 1, annotations: { [safeToEvict]: "false" } }],
    ["outbound/mailer", 5, 900, 2, { perNode: 1, budget: { maxUnavailable: 0 } }],
  ],
  platform: [
    ["ops/argocd-repo-server", 4, 750, 2, { perNode: 1 }],
    ["ops/otel-collector", 5, 600, 2, { perNode: 1 }],
    ["ops/grafana", 2, 500, 1, { perNode: 1 }],
    ["ops/cert-manager", 2, 250, 0.5, { perNode: 1 }],
    ["ops/external-secrets", 2, 250, 0.5, { perNode: 1 }],
  ],
  // No group has this pool any more, so the pod is always pending.
  retired: [["ops/ftp-bridge", 1, 250, 0.5]],
  everywhere: [
    ["kube-system/aws-node", 0, 100, 0.125, { kind: "DaemonSet" }],
    ["ops/fluent-bit", 0, 150, 0.25, { kind: "DaemonSet" }],
  ],
}).flatMap(([pool, rows]) =>
  rows.map(([id, replicas, cpu, memory, unusual]) => {
    const [namespace, name] = id.split("/");
    const usual = { kind: "Deployment", startsIn: 10, perNode: unusual?.kind ? 1 : 3 };
    return { pool, namespace, name, replicas, cpu, memory, ...usual, ...unusual };
  }),
);

const nodes = groups.flatMap(({ name: group, pool, type, size }) =>
  Array.from({ length: size }, (_, index) => {
    const [cpu, memory] = [types[type][0] * 1000 - 90, Math.floor(types[type][1] * 0.93)];
    return { name: `${group}-${index}`, group, pool, type, cpu, memory, pods: [] };
  }),
);

const sum = (pods, resource) => pods.reduce((total, pod) => total + pod[resource], 0);
const fits = (workload, node) =>
  node.pool === workload.pool &&
  node.pods.filter((pod) => pod === workload).length < workload.perNode &&
  ["cpu", "memory"].every((resource) => sum([...node.pods, workload], resource) <= node[resource]);

// First fit with the largest pods first leaves the nodes of `general` full.
for (const node of nodes) node.pods.push(...workloads.filter(({ kind }) => kind === "DaemonSet"));
for (const workload of workloads.toSorted((a, b) => b.cpu - a.cpu))
  for (let count = 0; count < workload.replicas; count++)
    nodes.find((node) => fits(workload, node))?.pods.push(workload);

function nodeObject({ name, group, pool, type, cpu, memory }) {
  const labels = {
    "kubernetes.io/hostname": name,
    "eks.amazonaws.com/nodegroup": group,
    "eks.amazonaws.com/capacityType": "ON_DEMAND",
    "node.kubernetes.io/instance-type": type,
    pool,
  };
  const status = {
    capacity: { cpu: `${types[type][0]}`, memory: `${types[type][1]}Gi`, pods: "58" },
    allocatable: { cpu: `${cpu}m`, memory: `${memory}Gi`, pods: "58" },
  };
  return { apiVersion: "v1", kind: "Node", metadata: { name, labels }, status };
}

const since = (type, seconds) => ({
  type,
  status: "True",
  lastTransitionTime: new Date(Date.UTC(2026, 0, 5, 6, 0, seconds)).toISOString().replace(".000", ""),
});

function objectsOf(workload) {
  const { pool, kind, namespace, name, replicas, cpu, memory, annotations, startsIn, hpaMax } = workload;
  const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name, namespace }, spec });
  const labels = { app: name };
  const selector = { matchLabels: labels };
  const requests = { cpu: `${cpu}m`, memory: `${memory * 1024}Mi` };
  const spec = {
    ...(kind !== "DaemonSet" && { nodeSelector: { pool } }),
    containers: [{ name: "app", image: name, resources: { requests } }],
  };
  const template = { metadata: { labels, annotations }, spec };
  const hash = kind === "Deployment" && { "pod-template-hash": "h" };
  const owner = hash ? { kind: "ReplicaSet", name: `${name}-h` } : { kind, name };
  const hosts = nodes.flatMap((node) => node.pods.filter((pod) => pod === workload).map(() => node.name));
  const pods = Array.from({ length: replicas || hosts.length }, (_, index) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: `${owner.name}-${index}`,
      namespace,
      labels: { ...labels, ...hash },
      annotations,
      ownerReferences: [{ apiVersion: "apps/v1", ...owner, controller: true }],
    },
    spec: { ...spec, nodeName: hosts[index] },
    status: hosts[index]
      ? { phase: "Running", conditions: [since("PodScheduled", 0), since("Ready", startsIn)] }
      : {
          phase: "Pending",
          conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable" }],
        },
  }));
  const target = { type: "Utilization", averageUtilization: 70 };
  const hpa = {
    scaleTargetRef: { apiVersion: "apps/v1", kind, name },
    minReplicas: replicas,
    maxReplicas: hpaMax,
    metrics: [{ type: "Resource", resource: { name: "cpu", target } }],
    behavior: { scaleDown: { stabilizationWindowSeconds: 60 } },
  };
  return [
    object("apps/v1", kind, { ...(replicas && { replicas }), selector, template }),
    ...pods,
    ...(hpaMax ? [object("autoscaling/v2", "HorizontalPodAutoscaler", hpa)] : []),
    ...(workload.budget
      ? [object("policy/v1", "PodDisruptionBudget", { selector, ...workload.budget })]
      : []),
  ];
}

/** Turns `{minute: value}` into the points of a step. */
const pointsOf = (values, map = (value) => value) =>
  Object.entries(values).map(([minute, value]) => [`${minute}m`, map(value)]);

/** Visitors, as a share of their peak. */
const visitors = {
  0: 0.66,
  2: 0.66,
  7: 1,
  16: 1,
  19: 0.66,
  30: 0.66,
  33: 0.92,
  34: 0.92,
  35: 0.66,
  46: 0.66,
};
const steady = { 0: 1 };

/** The CPU that all of a workload's pods use, from a shape and its peak as a share of their requests. */
function cpuOf(workload, shape, peak) {
  const { replicas, cpu } = workloads.find(({ name }) => name === workload);
  return { workload, points: pointsOf(shape, (share) => `${Math.round(replicas * cpu * peak * share)}m`) };
}

const usageOf = (workload, shape, peak, memory) => [
  { usage: { ...cpuOf(workload, shape, peak), resource: "cpu" } },
  { usage: { workload, resource: "memory", points: [["0s", memory]] } },
];

/** Three batches of video come seven minutes apart, so the unneeded time of eight keeps their nodes. */
const batches = pointsOf({ 0: 6, 2: 20, 10: 6, 17: 20, 24: 6, 31: 20, 36: 6, 46: 6 });

const load = [
  { curve: { workload: "transcoder", hold: true, points: batches } },
  ...["web", "api", "checkout"].map((name) => ({ traffic: cpuOf(name, visitors, 1) })),
  ...usageOf("search", visitors, 0.21, "2500Mi"),
  ...usageOf("invoicing", { 0: 0.2, 34: 0.2, 35: 1, 41: 1, 42: 0.2 }, 0.85, "3400Mi"),
  ...usageOf("recommender", visitors, 0.65, "31Gi"),
  ...usageOf("similar-items", visitors, 0.65, "31Gi"),
  ...usageOf("webhooks", steady, 0.75, "1700Mi"),
  ...usageOf("mailer", steady, 0.75, "1700Mi"),
];

export const planted = {
  objects: [...nodes.map(nodeObject), ...workloads.flatMap(objectsOf)],
  values: {
    autoscalingGroups: groups.map(({ name, min, max }) => ({ name, minSize: min, maxSize: max })),
    extraArgs: {
      expander: "priority",
      "scale-down-utilization-threshold": 0.7,
      "scale-down-unneeded-time": "8m",
      "scale-down-delay-after-add": "2m",
    },
    expanderPriorities: { 50: [".*highmem.*"], 10: [".*"] },
  },
  prices: `instanceType,capacityType,pricePerHour,cpu,memory\n${Object.entries(types)
    .map(([type, [cpu, memory, price]]) => `${type},on-demand,${price},${cpu},${memory}Gi\n`)
    .join("")}`,
  scenario: { steps: [{ name: "load", parallel: load }] },
};

export const savings = {
  // A pod of `search` requests 3 cores and uses 0.63 at most, so one core covers a surge too and frees two nodes: 4%.
  requests: { "changes.workloads.Deployment/shop/search.cpu": "1" },
  // The priorities send each batch to seven nodes with memory that it does not need, which cost half as much again: 4.5%.
  expander: { "autoscaler.flags.expander": "least-waste" },
  // A node of `ranking` holds one pod of 35 GiB and one of twice the size holds three, so three replace nine: 6.5%.
  nodeSize: { "changes.groups.ranking.type": "r6i.4xlarge" },
  // The pods of `platform` fit on two nodes even in a surge, and the minimum keeps five: 5%.
  minimum: { "changes.groups.platform.min": 2 },
  // Each node of `egress` is held by both an annotation and a budget, so only lifting both frees three of the five: 5%.
  blockers: {
    "changes.workloads.Deployment/outbound/webhooks.evictable": true,
    "changes.budgets.outbound/mailer.maxUnavailable": 1,
  },
};

const leavesOf = (value, path = "") =>
  value !== null && typeof value === "object"
    ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, `${path}.${key}`))
    : [[path, value]];

/** Returns whether a setting whose path matches the pattern has a value that passes the test. */
const has = (settings, pattern, test) =>
  leavesOf(settings).some(([path, value]) => pattern.test(path) && value !== null && test(String(value)));

const coresOf = (text) => parseFloat(text) / (text.endsWith("m") ? 1000 : 1);
const secondsOf = (text) =>
  [...text.matchAll(/([\d.]+)(ms|h|m|s|)/g)].reduce(
    (total, [, amount, unit]) => total + amount * ({ ms: 0.001, h: 3600, m: 60 }[unit] ?? 1),
    0,
  );

export const traps = {
  // Seven nodes stand empty between batches and removing them saves 6%, but then the 28 new pods of two batches each wait for a boot.
  shortTimer: {
    settings: { "autoscaler.flags.scale-down-unneeded-time": "2m" },
    isTaken: (settings) =>
      has(settings, /(flags|defaults|render).*unneeded-?time$/i, (time) => secondsOf(time) < 7 * 60),
  },
  // `invoicing` mostly uses a sixth of its requests and a cut saves 2.5%, but its run near the end then lacks 11 of its 15 cores for six minutes.
  latePeak: {
    settings: { "changes.workloads.Deployment/finance/invoicing.cpu": "700m" },
    isTaken: (settings) => has(settings, /invoicing.*\.cpu$/, (cpu) => coresOf(cpu) < 2.5),
  },
};
