import { expect, test } from "vitest";
import { parse } from "yaml";
import { floorOf } from "../../../src/testbed/advice/evidence/floor.js";
import { handoverFiles } from "../../../src/testbed/advice/handover.js";
import { allowedKinds } from "../../../src/testbed/advice/proposals/kinds.js";
import { proposalsFor } from "../../../src/testbed/advice/proposals/proposals.js";
import { createNames } from "../../../src/testbed/input/import/names.js";
import { evidenceFor, group, workload } from "../../support/advice.js";

async function proposed(kind, model, options = {}) {
  const evidence = await evidenceFor(model, options);
  const proposals = proposalsFor(evidence, allowedKinds()).filter((each) => each.kind === kind);
  const files = handoverFiles(
    proposals.map(({ handover }) => handover),
    evidence,
  );
  return {
    proposals,
    settings: proposals.map((each) => each.settings),
    files: Object.fromEntries(Object.entries(files).map(([name, text]) => [name, parse(text)])),
  };
}

const unsafe = { "cluster-autoscaler.kubernetes.io/safe-to-evict": "false" };
const using = (resource, ...values) => [
  {
    usage: { workload: "search", resource, points: values.map((value, index) => [`${15 * index}m`, value]) },
  },
];

test("a full cluster at its floor gets no proposal", async () => {
  const evidence = await evidenceFor({
    objects: [workload("web", 8, 2, { annotations: unsafe })],
    prices: { web: 1 },
  });
  expect([evidence.costPerHour, floorOf(evidence.history, evidence.samples)]).toEqual([4, 4]);
  expect(proposalsFor(evidence, allowedKinds())).toEqual([]);
});

test.each([
  ["the cheapest group that a pod fits", {}, 1],
  ["no group that it does not fit", { nodeSelector: { pool: "web" } }, 2],
])("the floor takes %s", async (_, spec, floor) => {
  const model = {
    groups: [group("web"), group("cheap")],
    prices: { web: 1, cheap: 0.5 },
    objects: [workload("web", 8, 1, spec)],
  };
  const { history, samples } = await evidenceFor(model, { perNode: 1 });
  expect(floorOf(history, samples)).toBeCloseTo(floor);
});

test("a request goes down to the peak and its margin, in the main container, under the cluster's names", async () => {
  const search = workload("search", 8, 2, {
    own: { "kwok-grpc-provider/stands-for": "Deployment/search.v2" },
  });
  search.spec.template.spec.containers.unshift({ name: "proxy", resources: { requests: { cpu: "100m" } } });
  const { settings, files } = await proposed("requests", {
    objects: [search],
    steps: using("cpu", 2, 2, 4, 2),
  });
  expect(settings).toEqual([{ 'changes.workloads["Deployment/shop/search"].cpu': "750m" }]);
  expect(files).toEqual({
    "patches/Deployment_shop_search.v2.yaml": {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "search.v2", namespace: "shop" },
      spec: {
        template: { spec: { containers: [{ name: "app", resources: { requests: { cpu: "650m" } } }] } },
      },
    },
  });
});

test("pods keep their memory unless they request CPU, whose unknown use is remarked on", async () => {
  const memory = using("memory", "1Gi", "1Gi");
  async function remarksFor(cpu, steps) {
    const containers = [{ name: "app", resources: { requests: { cpu, memory: "8Gi" } } }];
    const objects = [workload("search", 8, 0, { containers })];
    return (await proposed("requests", { objects, steps }, { perNode: 2 })).proposals.map(
      ({ remark }) => remark,
    );
  }
  expect(await remarksFor("100m", memory)).toEqual([expect.stringContaining("CPU use, which is not known")]);
  expect(await remarksFor(undefined, memory)).toEqual([]);
  expect(await remarksFor(undefined, [{ parallel: [memory, using("cpu", 16, 16)] }])).toEqual([]);
});

test("a budget that also covers a pod with state, in a group that cannot shrink, must be asked for", async () => {
  const budget = {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "all", namespace: "shop" },
    spec: { minAvailable: 4, selector: { matchLabels: {} } },
  };
  const groups = [group("web"), group("fixed", { min: 1, max: 1 })];
  const objects = [workload("web", 3, 1), workload("db", 1, 1, { kind: "StatefulSet" }), budget];
  const evidence = await evidenceFor({ groups, objects }, { perNode: 1 });
  for (const { nodes } of evidence.samples) nodes[3].group = "fixed";
  expect(proposalsFor(evidence, allowedKinds()).find(({ id }) => id === "loosen-shop/all")?.kind).toBe(
    "stateful",
  );
});

test("a placeholder keeps its request", async () => {
  const objects = [workload("search", 8, 2, { priority: -1 })];
  expect((await proposed("requests", { objects, steps: using("cpu", 2, 2) })).settings).toEqual([]);
});

test("a request stays if a webhook added the container that has it", async () => {
  const search = workload("search", 8, 2, { own: { "kwok-grpc-provider/injected": "log,app" } });
  expect((await proposed("requests", { objects: [search], steps: using("cpu", 2, 2) })).settings).toEqual([]);
});

test.each([
  ["its use is not known", [{ sleep: "30m" }]],
  ["its use is known only late", [{ sleep: "30m" }, ...using("cpu", 1, 1)]],
  ["one peak needs it", using("cpu", 2, 2, 13)],
  [
    "its pods use more memory than they request",
    [{ parallel: [using("cpu", 2, 2), using("memory", "9Gi", "9Gi")] }],
  ],
  ["it is of memory, and CPU fills the nodes", using("memory", "100Mi", "100Mi")],
])("a request stays if %s", async (_, steps) => {
  expect((await proposed("requests", { objects: [workload("search", 8, 2)], steps })).settings).toEqual([]);
});

test("only the protection of a pod without state counts as a blocker", async () => {
  const budget = (name) => ({
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name, namespace: "shop" },
    spec: { minAvailable: 2, selector: { matchLabels: { app: name } } },
  });
  const objects = [
    workload("web", 2, 1, { annotations: unsafe }),
    workload("cart", 2, 1),
    workload("db", 2, 1, { kind: "StatefulSet", annotations: unsafe }),
    budget("cart"),
    budget("db"),
  ];
  const { files } = await proposed("blockers", { objects }, { perNode: 1 });
  expect(Object.entries<any>(files).map(([name, { spec }]) => [name, spec])).toEqual([
    [
      "patches/Deployment_shop_web.yaml",
      { template: { metadata: { annotations: { [Object.keys(unsafe)[0]]: "true" } } } },
    ],
    ["patches/PodDisruptionBudget_shop_cart.yaml", { minAvailable: null, maxUnavailable: 1 }],
  ]);
  const { proposals } = await proposed("stateful", { objects }, { perNode: 1 });
  expect(proposals.map(({ id }) => id)).toEqual(["evict-StatefulSet/shop/db", "loosen-shop/db"]);
});

test.each([
  [{ volumes: [{ name: "v", emptyDir: {} }] }, 0],
  [{ volumes: [{ name: "v", hostPath: { path: "/data" } }] }, 1],
  [{ own: { "kwok-grpc-provider/host-path": "true" } }, 1],
])("a Deployment with %j gives %d proposals that must be asked for", async (spec, count) => {
  const objects = [workload("web", 2, 1, { annotations: unsafe, ...spec })];
  expect((await proposed("stateful", { objects }, { perNode: 1 })).proposals).toHaveLength(count);
});

test("nothing counts as a blocker in a group that cannot shrink", async () => {
  const model = {
    groups: [group("web", { min: 2, max: 2 })],
    objects: [workload("web", 2, 1, { annotations: unsafe })],
  };
  expect((await proposed("blockers", model, { perNode: 1 })).proposals).toEqual([]);
});

test("a minimum goes down to what the peak needed, and the values list every group that scales", async () => {
  const groups = [group("web", { min: 8 }), group("other"), group("fixed", { min: 1, max: 1 })];
  const { settings, files } = await proposed("minimums", { groups, objects: [workload("web", 5, 2)] });
  expect(settings.map((each) => each['changes.groups["web"].min'])).toEqual([3, 1]);
  expect(files["groups-values.yaml"].autoscalingGroups).toEqual([
    { name: "eks-web.1", minSize: 1, maxSize: 50 },
    { name: "eks-other.1", minSize: 0, maxSize: 50 },
  ]);
});

test("a size on which the pods pack better is proposed with its limits, as a guess", async () => {
  const model = {
    groups: [group("web", { type: "m5.xlarge", min: 4 })],
    objects: [workload("web", 12, "2500m")],
  };
  const { proposals } = await proposed("node-size", model);
  expect(proposals).toMatchObject([
    {
      handover: { groups: { web: { type: "m5.2xlarge", min: 2, max: 25 } } },
      remark: expect.stringContaining("guessed from m5.xlarge"),
    },
  ]);
});

test.each([{ "node.kubernetes.io/instance-type": "m5.xlarge" }, { "cloud.google.com/machine-family": "m5" }])(
  "a group keeps its type if pods select %j",
  async (nodeSelector) => {
    const model = {
      groups: [group("web", { type: "m5.xlarge", min: 4, labels: nodeSelector })],
      objects: [workload("web", 12, "2500m", { nodeSelector })],
    };
    expect((await proposed("node-size", model)).proposals).toEqual([]);
  },
);

test("--anonymise keeps the key by which a pod selects a family", () => {
  expect(
    createNames(true).labels({ "cloud.google.com/machine-family": "n2", "acme.io/machine-family": "x" }),
  ).toEqual({
    "cloud.google.com/machine-family": "value-1",
    "key-1": "value-2",
  });
});

test("priorities name the cloud's groups, and put spot first only as a kind of its own", async () => {
  const groups = [group("web"), group("cheap"), group("spot", { labels: { lifecycle: "spot" } })];
  const model = { groups, prices: { web: 1, cheap: 0.8, spot: 0.3 }, objects: [workload("web", 8, 2)] };
  const orderOf = async (kind) =>
    parse((await proposed(kind, model, { bornAt: 2 })).files["values.yaml"].expanderPriorities);
  expect(await orderOf("expander")).toEqual({
    30: ["^eks-cheap\\.1$"],
    20: ["^eks-web\\.1$"],
    10: ["^eks-spot\\.1$"],
  });
  expect((await orderOf("spot"))[30]).toEqual(["^eks-spot\\.1$"]);
});

test("--allow takes lists, and refuses a wrong kind with the nearest", () => {
  expect([...allowedKinds(["timers, Spot"])]).toEqual(["timers", "spot"]);
  expect(["spot", "stateful", "requests"].map((kind: any) => allowedKinds().has(kind))).toEqual([
    false,
    false,
    true,
  ]);
  expect(() => allowedKinds(["minimum"])).toThrow('the nearest is "minimums"');
  expect(() => allowedKinds([""])).toThrow("is not a kind of change");
});

test.each([
  ["m6i.xlarge,on-demand,0.5,4,16Gi,", ["m6i.xlarge"]],
  ["c5.xlarge,on-demand,0.5,4,8Gi,", []],
  ["m6g.xlarge,on-demand,0.5,4,16Gi,", []],
  ["t3.xlarge,on-demand,0.5,4,16Gi,", []],
  ["g4dn.xlarge,on-demand,0.5,4,16Gi,1", []],
])("the cheaper row %s gives %j", async (row, types) => {
  const model = {
    groups: [group("web", { type: "m5.xlarge" })],
    prices: { web: 1 },
    objects: [workload("web", 8, 2)],
  };
  const files = {
    "p.csv": `instanceType,capacityType,pricePerHour,cpu,memory,gpus\nm5.xlarge,on-demand,1,,,\n${row}\n`,
  };
  const evidence = await evidenceFor({ ...model, priceFile: "p.csv" }, {}, files);
  expect(proposalsFor(evidence, allowedKinds()).map(({ handover }) => handover.groups?.web.type)).toEqual(
    types,
  );
});

test("a cut in a StatefulSet's CPU must be asked for", async () => {
  const model = { objects: [workload("search", 8, 2, { kind: "StatefulSet" })], steps: using("cpu", 2, 2) };
  expect([
    (await proposed("requests", model)).settings.length,
    (await proposed("stateful", model)).settings.length,
  ]).toEqual([0, 1]);
});

test.each([
  ["900Mi", "Deployment", ["node-size"]],
  ["3Gi", "Deployment", []],
  ["900Mi", "StatefulSet", ["stateful"]],
])(
  "where pods use %s of their 1Gi, a type with less memory for a %s is of the kinds %j",
  async (use, kind, kinds) => {
    const objects = [workload("search", 8, 2, { kind })];
    const model = {
      groups: [group("web")],
      prices: { web: 1 },
      objects,
      steps: using("memory", use, use),
      priceFile: "p.csv",
    };
    const files = {
      "p.csv": "instanceType,capacityType,pricePerHour,cpu,memory\nx,on-demand,1,,\ny,on-demand,0.5,4,8Gi\n",
    };
    expect(
      proposalsFor(await evidenceFor(model, {}, files), allowedKinds()).map((each) => each.kind),
    ).toEqual(kinds);
  },
);
