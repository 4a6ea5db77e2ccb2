import { expect, test } from "vitest";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import {
  autoscaler,
  controller,
  eksPool,
  imported,
  node,
  pod,
  status,
  type,
  zone,
} from "../../support/dumps.js";

const pool = (name, at) => ({ [eksPool]: name, [zone]: at, "acme.example/tier": "acme-gold" });
const nodes = [node("acme-1", pool("acme-web", "a")), node("acme-2", pool("acme-web", "b"))];
const selecting = { nodeSelector: { "acme.example/tier": "acme-gold" } };
const pods = [
  pod("acme-shop-1", "acme-1", "ReplicaSet", selecting),
  pod("acme-shop-2", "acme-2", "ReplicaSet", selecting),
];
const budget = {
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name: "acme-shop", namespace: "acme" },
  spec: { minAvailable: 1, selector: { matchLabels: { "acme.example/app": "acme-shop" } } },
};
const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "hush" }, data: { a: "hush" } };
const named = (objects, name) => objects.find(({ metadata }) => metadata.name === name);

test("annotations of the autoscaler's stay, nothing private survives, and notes name their objects", async () => {
  const quota = { kind: "ResourceQuota", metadata: { name: "h\nsteps: []", namespace: "acme" } };
  const { objects, text, notes } = await imported([...nodes, ...pods, budget, secret, quota]);
  expect(objects.find(({ kind }) => kind === "Deployment").spec).toMatchObject({
    replicas: 2,
    template: {
      spec: selecting,
      metadata: { annotations: { "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" } },
    },
  });
  expect(text).not.toContain("hush");
  for (const note of [
    /limits are guessed.*: group acme-web/,
    /not used: Secret \(1\)/,
    /ResourceQuota acme\/h steps/,
  ])
    expect(notes).toMatch(note);
});

test("--anonymise leaves no name in labels, flags, volumes or notes, and selectors still match", async () => {
  const own = (at) => ({
    ...pool("acme-web", `acme-${at}`),
    "topology.acme.example/zone": `acme-rack-${at}`,
    [type]: "acme-large",
  });
  const spread = { topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "topology.acme.example/zone" }] };
  const { text, objects, config, notes, scenario } = await imported(
    [
      node("acme-1", own("a"), { taints: [{ key: "acme.example/odd", effect: "NoSchedule" }] }),
      node("acme-2", own("b")),
      ...pods,
      pod("acme-db-0", "acme-1", "StatefulSet", {
        ...spread,
        volumes: [{ name: "acme", persistentVolumeClaim: { claimName: "acme-acme-db-0" } }],
      }),
      budget,
      { kind: "AcmeThing", metadata: { name: "acme" } },
      status(["acme-web", 2, 0, 5], ["acme-idle", 0, 0, 5]),
      autoscaler([
        "--startup-taint=acme.example/up",
        "--gpu-total=acme-gpu:0:4",
        "--acme-token=acme",
        "--aws-acme",
        "--max-node-acme=1",
        "--cluster-name=acme",
        "--scan-interval=1m30s",
      ]),
    ],
    { anonymise: true },
  );
  expect(text + notes).not.toMatch(/acme|hush/i);
  expect(scenario.autoscalerFlags).toContain("--scan-interval=1m30s");
  expect(notes).toMatch(/could give a name away: flag --gpu-total/);
  const { template } = objects.find(({ kind, spec }) => kind === "Deployment" && spec.replicas > 0).spec;
  expect(template.metadata.labels).toMatchObject(
    objects.find(({ kind }) => kind === budget.kind).spec.selector.matchLabels,
  );
  expect(Object.keys(template.spec.nodeSelector)).toHaveLength(1);
  const [first, second] = config.groups[0].offerings.map((each) => each.template.labels);
  const { topologyKey } = objects.find(({ kind }) => kind === "StatefulSet").spec.template.spec
    .topologySpreadConstraints[0];
  expect(first).toMatchObject(template.spec.nodeSelector);
  expect(first[topologyKey]).not.toBe(second[topologyKey]);
  expect(JSON.stringify(objects.find(({ kind }) => kind === "PersistentVolume"))).toContain(first[zone]);
});

test("an idle Deployment is kept, and one with pods is not counted twice", async () => {
  const idle = controller("Deployment", "worker", 0, { cpu: "2" });
  const {
    objects,
    pods: count,
    notes,
  } = await imported([
    ...nodes,
    idle,
    controller("Deployment", "web", 5),
    pod("web-5d9c-1", "acme-1", "ReplicaSet"),
  ]);
  expect([named(objects, "worker").spec.replicas, named(objects, "web").spec.replicas, count]).toEqual([
    0, 1, 1,
  ]);
  expect(notes).toMatch(/not what they ask for: Deployment acme\/web/);
});

test("tolerations and static pods stay with their tainted pool, and Fargate's pods off it", async () => {
  const taint = { key: "node.kubernetes.io/lifecycle", value: "spot", effect: "NoSchedule" };
  const lost = (tolerationSeconds) => ({
    key: "node.kubernetes.io/unreachable",
    operator: "Exists",
    effect: "NoExecute",
    tolerationSeconds,
  });
  const { objects, comparison, notes, sizes } = await imported([
    node("a", { [eksPool]: "spot" }, { taints: [taint] }),
    node("b", { [eksPool]: "plain" }),
    node("f", { "eks.amazonaws.com/compute-type": "fargate" }),
    pod("web", "a", undefined, { tolerations: [taint, lost(300)] }),
    pod("hasty", "b", undefined, { tolerations: [lost(20)] }),
    pod("proxy-a", "a", "Node", { cpu: "100m" }),
    pod("dns-1", "f", "ReplicaSet"),
    controller("Deployment", "dns", 1),
  ]);
  expect([named(objects, "web").spec.tolerations, named(objects, "hasty").spec.tolerations]).toEqual([
    [taint],
    [lost(20)],
  ]);
  expect([sizes, named(objects, "dns")]).toEqual([["plain 1 0-12", "spot 1 0-12"], undefined]);
  expect(comparison).toMatchObject({
    dump: { nodes: 3, pods: 3, daemonPods: 1, cpu: 3.1 },
    model: { nodes: 2, pods: 2, daemonPods: 1, cpu: 2.1 },
  });
  expect(notes).toMatch(/Fargate.*: Deployment acme\/dns/);
});

test("placement.csv has each node's pods and state, and a StatefulSet's gaps are closed", async () => {
  const held = {
    annotations: { "cluster-autoscaler.kubernetes.io/scale-down-disabled": "true" },
    unschedulable: true,
  };
  const { read } = await imported([
    ...nodes,
    node("acme-3", pool("acme-web", "b"), held),
    ...pods,
    pod("acme-shop-3", "acme-1", "ReplicaSet", selecting),
    pod("acme-shop-4", undefined, "ReplicaSet", selecting),
    pod("agent-1", undefined, "DaemonSet", {
      affinity: {
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: {
            nodeSelectorTerms: [
              { matchFields: [{ key: "metadata.name", operator: "In", values: ["acme-1"] }] },
            ],
          },
        },
      },
    }),
    pod("db-2", "acme-1", "StatefulSet"),
    pod("db-10", "acme-2", "StatefulSet"),
  ]);
  expect(read("placement.csv").trim().split("\n").slice(1)).toEqual([
    "acme-1,acme-web,acme-web,a,,Deployment/acme/acme-shop,2,,",
    "acme-1,acme-web,acme-web,a,,DaemonSet/acme/agent,0,,",
    "acme-1,acme-web,acme-web,a,,StatefulSet/acme/db,1,0,",
    "acme-2,acme-web,acme-web,b,,Deployment/acme/acme-shop,1,,",
    "acme-2,acme-web,acme-web,b,,StatefulSet/acme/db,1,1,",
    "acme-3,acme-web,acme-web,b,cordoned scale-down-disabled,,,,",
  ]);
});

test("a container that a webhook added is marked, and does not hide which pods are new", async () => {
  const meshed = (name, spec?) => {
    const own = pod(name, "acme-1", "ReplicaSet", spec);
    return { ...own, spec: { ...own.spec, containers: [{ name: "proxy" }, ...own.spec.containers] } };
  };
  const old = ["web-1", "web-2"].map((name) => meshed(name, { cpu: "500m" }));
  const { objects } = await imported([...nodes, ...old, meshed("web-3"), controller("Deployment", "web", 2)]);
  expect(objects.find(({ metadata }) => metadata.name === "web")).toMatchObject({
    metadata: { annotations: { "kwok-grpc-provider/injected": "proxy" } },
    spec: { replicas: 1 },
  });
});

test("a hostPath becomes an emptyDir, and its workload is marked", async () => {
  const own = pod("web-1", "acme-1", "ReplicaSet");
  const volumes = [{ name: "data", hostPath: { path: "/data" } }];
  const { objects } = await imported([...nodes, { ...own, spec: { ...own.spec, volumes } }]);
  expect(objects.find(({ metadata }) => metadata.name === "web")).toMatchObject({
    metadata: { annotations: { "kwok-grpc-provider/host-path": "true" } },
    spec: { template: { spec: { volumes: [{ emptyDir: {} }] } } },
  });
});

test("in a rollout the new pods keep the name, which steps and thresholds can use beside a budget's", async () => {
  const old = ["web-1", "web-2"].map((name) => pod(name, "acme-1", "ReplicaSet", { cpu: "500m" }));
  const own = { ...budget, metadata: { name: "web", namespace: "acme" } };
  const { objects, notes, file } = await imported([
    ...nodes,
    ...old,
    pod("web-3", "acme-2", "ReplicaSet"),
    controller("Deployment", "web", 2),
    own,
  ]);
  const replicas = objects
    .filter(({ kind }) => kind === "Deployment")
    .map(({ metadata, spec }) => `${metadata.name} ${spec.replicas}`);
  expect([replicas.sort(), notes]).toEqual([
    ["web 1", "web-2 2"],
    expect.stringMatching(/pods that differ.*: Deployment acme\/web as web-2/),
  ]);
  const load = (workload) =>
    loadScenario(file("out/scenario.yaml"), {
      set: [
        `steps=[{name: today, scale: {workload: ${workload}, to: 3}}]`,
        "thresholds={workloads.Deployment/acme/web.pods: {max: 9}}",
      ],
    });
  expect((await load("web")).thresholds).toMatchObject([{ scope: "workloads.web" }]);
  await expect(load("Deployment/acme/wbe")).rejects.toThrow('the nearest is "Deployment/acme/web"');
});
