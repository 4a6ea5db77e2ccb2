const safeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict";

const node = (name, pool) => ({
  apiVersion: "v1",
  kind: "Node",
  metadata: {
    name,
    labels: {
      "kubernetes.io/hostname": name,
      "eks.amazonaws.com/nodegroup": pool,
      "node.kubernetes.io/instance-type": "box",
    },
  },
  status: { allocatable: { cpu: "4", memory: "16Gi", pods: "110" } },
});

/** Returns a Deployment, with a pod on each of these nodes. */
function app(name, cpu, nodes, annotations) {
  const spec = {
    nodeSelector: { "eks.amazonaws.com/nodegroup": nodes[0].split("-")[0] },
    containers: [{ name: "app", image: name, resources: { requests: { cpu, memory: "512Mi" } } }],
  };
  const labels = { app: name };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name, namespace: "shop" },
      spec: {
        replicas: nodes.length,
        selector: { matchLabels: labels },
        template: { metadata: { labels, annotations }, spec },
      },
    },
    ...nodes.map((nodeName, index) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        name: `${name}-h-${index}`,
        namespace: "shop",
        labels: { ...labels, "pod-template-hash": "h" },
        annotations,
        ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: `${name}-h`, controller: true }],
      },
      spec: { ...spec, nodeName },
      status: { phase: "Running" },
    })),
  ];
}

const nodesOf = (pool, count) => Array.from({ length: count }, (_, index) => `${pool}-${index}`);
const twice = (names) => [...names, ...names];

/** `web` rises and falls twice in 24 minutes. Its nodes are full, so only the timers can make it cheaper. */
const waves = {
  workload: "web",
  hold: true,
  points: [
    ["0s", 4],
    ["1m", 10],
    ["5m", 4],
    ["17m", 8],
    ["21m", 4],
    ["24m", 4],
  ],
};

function modelOf({ search, cache, cacheAnnotations, cacheMin, unneeded }) {
  const pools = { web: nodesOf("web", 2), search: [...new Set(search.nodes)], cache: [...new Set(cache)] };
  const usage = {
    workload: "search",
    resource: "cpu",
    points: [
      ["0s", 2],
      ["12m", 3],
      ["24m", 2],
    ],
  };
  return {
    objects: [
      ...Object.entries(pools).flatMap(([pool, names]) => names.map((name) => node(name, pool))),
      ...app("web", "2", twice(pools.web)),
      ...app("search", search.cpu, search.nodes),
      ...app("cache", "500m", cache, cacheAnnotations),
    ],
    values: {
      autoscalingGroups: Object.keys(pools).map((name) => ({
        name,
        minSize: name === "cache" ? cacheMin : 1,
        maxSize: 20,
      })),
      extraArgs: { "scale-down-unneeded-time": unneeded, "scale-down-delay-after-add": unneeded },
    },
    prices: "instanceType,capacityType,pricePerHour\nbox,on-demand,0.2\n",
    scenario: { steps: [{ name: "load", parallel: [{ curve: waves }, { usage }] }] },
  };
}

/** Ten nodes. `search` requests four times its use, and `cache` is held by both an annotation and a minimum. */
export const loose = modelOf({
  search: { cpu: "2", nodes: twice(nodesOf("search", 4)) },
  cache: nodesOf("cache", 4),
  cacheAnnotations: { [safeToEvict]: "false" },
  cacheMin: 4,
  unneeded: "10m",
});

/** Values for each lever of the loose model. The first is today's. */
export const grid = {
  "changes.workloads.search.cpu": [null, "1", "490m"],
  "changes.workloads.cache.evictable": [null, true],
  "changes.groups.cache.min": [null, 1],
  "autoscaler.flags.scale-down-utilization-threshold": [0.5, 0.7],
  "autoscaler.flags.scale-down-unneeded-time": ["10m", "2m"],
  "autoscaler.flags.scale-down-delay-after-add": ["10m", "2m"],
};

/** The same load, with nothing left to save. Its part-full nodes still make some changes look promising. */
export const tight = modelOf({
  search: { cpu: "500m", nodes: Array(8).fill("search-0") },
  cache: Array(4).fill("cache-0"),
  cacheMin: 1,
  unneeded: "1m",
});
tight.objects.push(
  ...["web-2", "web-3", "web-4"].map((name) => node(name, "web")),
  ...app("large", "2100m", ["web-2", "web-3", "web-4"]),
);
