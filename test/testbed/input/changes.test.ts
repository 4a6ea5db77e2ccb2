import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { configOf } from "../../../src/cloud/config/input.js";
import { guessesIn } from "../../../src/testbed/input/prices/apply-prices.js";
import { priceListText, readPriceList } from "../../../src/testbed/input/prices/price-list.js";
import { loadScenario } from "../../../src/testbed/input/scenario/scenario.js";
import { labInput } from "../../../src/testbed/run/target/lab-target.js";
import { settings, yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";

const deployment = (name, namespace, containers) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name, namespace },
  spec: { replicas: 2, template: { spec: { containers } } },
});
const container = (name, requests, limits?) => ({ name, resources: { requests, limits } });
const objects = [
  deployment("search", "shop", [
    container("proxy", { cpu: "100m", memory: "128Mi" }),
    container("app", { cpu: "1", memory: "2Gi" }, { cpu: "1500m" }),
  ]),
  deployment("cart", "shop", [container("app", { cpu: "1" })]),
  deployment("cart", "test", [container("app", { cpu: "1" })]),
  {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { name: "scaler", namespace: "shop" },
    spec: { scaleTargetRef: { kind: "Deployment", name: "search" }, maxReplicas: 9 },
  },
  {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name: "cart", namespace: "shop" },
    spec: { minAvailable: 2, selector: {} },
  },
];

const node = (group, type, cpu, sizes = {}) => ({
  kind: "Node",
  metadata: {
    name: group,
    labels: { pool: group, "node.kubernetes.io/instance-type": type },
    annotations: Object.fromEntries(
      Object.entries(sizes).map(([key, count]) => [`cluster-autoscaler.kwok.nodegroup/${key}-count`, count]),
    ),
  },
  status: {
    capacity: { cpu, memory: `${4 * cpu}Gi`, pods: 58 },
    allocatable: { cpu: `${cpu * 1000 - 100}m`, memory: `${4 * cpu - 1}Gi`, pods: 58 },
  },
});

async function load(changes, { type = "m5.xlarge", rows = "", set = [] as string[] } = {}) {
  const offerings = [{ zones: ["a", "b"], pricePerHour: 0.2, desired: { a: 3, b: 2 } }];
  const file = scratch({
    "prices.csv": `instanceType,capacityType,pricePerHour,cpu,memory,gpus,pods\n${type},on-demand,0.2,,,,\nr5.large,on-demand,0.1,,,,\n${rows}`,
    "placement.csv":
      "node,group,workload,pods\nn1,web,Deployment/shop/search,2\nn2,db,Deployment/shop/cart,2\n",
    "s.yaml": yamlOf({
      provider: {
        config: {
          ...settings(),
          nodegroups: { fromNodeLabelKey: "pool" },
          simulation: { groups: { web: { offerings } } },
        },
        templates: [
          node("web", type, 4, { min: 2, max: 20, desired: 5 }),
          node("db", "r5.large", 2, { min: 1 }),
        ],
        prices: "prices.csv",
        simulation: { groups: { db: { pricePerHour: 0.15 } } },
      },
      changes,
      setup: [{ wait: { readyNodes: { min: 6 } } }, { place: { apply: objects, nodes: "placement.csv" } }],
      steps: [{ sleep: "1m" }],
    }),
  });
  const scenario: any = await loadScenario(file("s.yaml"), { set });
  const config = configOf(await labInput(scenario, () => {}));
  const [wait, place] = scenario.steps.map(({ task }) => task);
  return {
    specs: place.workloads.map(({ manifest }) => manifest.spec),
    groups: Object.fromEntries(config.groups.map((group) => [group.id, group])) as any,
    guessed: [...new Set(guessesIn(config, scenario.guesses).map((guess) => guess.type))],
    waitTitle: scenario.steps[0].title,
    awaited: wait.conditions.readyNodes.min,
    replaced: place.nodes.filter(({ isReplaced }) => isReplaced).map(({ name }) => name),
    warnings: scenario.warnings.join("\n"),
  };
}

test("a request is the whole pod's, and the main container takes the difference", async () => {
  const { specs } = await load({ workloads: { search: { cpu: "2100m", memory: "1Gi", evictable: true } } });
  expect(specs[0].template).toEqual({
    metadata: { annotations: { "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" } },
    spec: {
      containers: [
        container("proxy", { cpu: "100m", memory: "128Mi" }),
        container("app", { cpu: "2", memory: "896Mi" }, { cpu: "2" }),
      ],
    },
  });
  expect(specs.slice(1)).toEqual(objects.slice(1).map(({ spec }) => spec));
});

test("a target reaches the workload's HPA, and either amount replaces a budget's", async () => {
  const { specs } = await load({
    workloads: { "Deployment/shop/search": { hpaTarget: "70%" } },
    budgets: { "shop/cart": { maxUnavailable: "34%" } },
  });
  expect(specs[3].metrics[0].resource).toEqual({
    name: "cpu",
    target: { type: "Utilization", averageUtilization: 70 },
  });
  expect(specs[4]).toEqual({ maxUnavailable: "34%", selector: {} });
});

test("each leaf can be set by its path", async () => {
  const set = ["changes.workloads.Deployment/test/cart.cpu=0.25", "changes.groups.web.min=0"];
  const { specs, groups, awaited, replaced } = await load(undefined, { set });
  expect([1, 2].map((index) => specs[index].template.spec.containers[0].resources.requests.cpu)).toEqual([
    "1",
    "250m",
  ]);
  expect([groups.web.min, groups.web.desired, awaited, replaced]).toEqual([0, 5, 6, []]);
});

test.each([
  [{ min: 8 }, 8, 9, []],
  [{ max: 3 }, 3, 4, ["n1"]],
])("with %j a group starts within its limits, and the setup follows", async (web, desired, nodes, lost) => {
  const { groups, awaited, waitTitle, replaced } = await load({ groups: { web } });
  expect(waitTitle).toBe(`wait for readyNodes at least ${nodes}`);
  expect([groups.web.desired, awaited, replaced]).toEqual([desired, nodes, lost]);
});

test.each([
  ["m5.xlarge", "m5.2xlarge", "7800m", "58", 0.4, 3],
  ["m5.xlarge", "m5.large", "1900m", "29", 0.1, 11],
  ["n2-standard-4", "n2-standard-16", "15600m", "58", 0.8, 2],
  ["Standard_D4s_v5", "Standard_D8s_v5", "7800m", "58", 0.4, 3],
])("from %s, %s is derived and marked as guessed", async (type, other, cpu, pods, pricePerHour, desired) => {
  const { groups, guessed, warnings, awaited, replaced } = await load(
    { groups: { web: { type: other } } },
    { type },
  );
  const { template, offerings } = groups.web;
  expect(template).toMatchObject({
    labels: { "node.kubernetes.io/instance-type": other },
    status: { allocatable: { cpu, pods } },
  });
  expect(offerings.map((each) => each.pricePerHour)).toEqual([pricePerHour, pricePerHour]);
  expect([groups.web.desired, awaited, replaced, guessed]).toEqual([
    desired,
    desired + 1,
    ["n1"],
    [`${other} on-demand`],
  ]);
  expect(warnings).toContain(`${other} is guessed from ${type}`);
});

test.each(["8,16Gi,,110", "8,16,,110", "8000m,16 GiB,0,110"])(
  "a row with the size %s is a type, whose price goes over the simulation's",
  async (size) => {
    const rows = `c5.2xlarge,on-demand,0.34,${size}\n`;
    const { groups, guessed, warnings } = await load({ groups: { db: { type: "c5.2xlarge" } } }, { rows });
    expect(groups.db.offerings[0]).toMatchObject({
      pricePerHour: 0.34,
      template: {
        status: {
          capacity: { cpu: "8", memory: "16Gi" },
          allocatable: { cpu: "7600m", memory: "14Gi", pods: "110" },
        },
      },
    });
    expect([guessed, warnings]).toEqual([[], expect.not.stringContaining("c5.2xlarge")]);
  },
);

test("a group can take another group's type", async () => {
  const { groups, guessed } = await load({ groups: { db: { type: "m5.xlarge" } } });
  expect([groups.db.template.status, groups.db.offerings[0].pricePerHour, guessed]).toEqual([
    groups.web.template.status,
    0.2,
    [],
  ]);
});

test.each<[any, RegExp, string?]>([
  [{ workloads: { serach: { cpu: 1 } } }, /changes.workloads.serach: .*the nearest is "search"/],
  [{ workloads: { cart: { cpu: 1 } } }, /ambiguous; write Deployment\/shop\/cart or Deployment\/test\/cart/],
  [{ workloads: { search: { cpu: "50m" } } }, /search.cpu: the pod's other containers already request 100m/],
  [{ workloads: { search: { memory: "1GB" } } }, /search.memory: .*write 1Gi/],
  [{ workloads: { search: { hpaTarget: 0.7 } } }, /hpaTarget: write a percentage/],
  [{ workloads: { "Deployment/shop/cart": { hpaTarget: "70%" } } }, /has no HPA/],
  [{ budgets: { "shop/crat": { maxUnavailable: 1 } } }, /the nearest is "PodDisruptionBudget\/shop\/cart"/],
  [{ budgets: { cart: { maxUnavailable: 1, minAvailable: 1 } } }, /give minAvailable or maxUnavailable/],
  [{ groups: { wbe: { min: 1 } } }, /changes.groups.wbe: .*the nearest is "web"/],
  [{ groups: { web: { min: 30 } } }, /minimum of 30 is above the maximum of 20/],
  [{ groups: { web: { type: "m6.xlarge" } } }, /web.type: .*the nearest is "m5.xlarge".*add a row/],
  [{ groups: { web: { type: "x" } } }, /x has no price for this group's capacityType/, "x,spot,1,2,4Gi,,\n"],
  [{}, /prices.csv.*memory.*write one such as 32Gi/, "x,spot,1,2,16384,,\n"],
  [{}, /prices.csv.*memory.*is empty/, "x,spot,1,2,,,\n"],
  [{}, /memory.*too little for 128 cores/, 'x,spot,1,128,"1,024 GiB",,\n'],
  [{}, /memory.*too little for 8000 cores/, "x,spot,1,8000,32,,\n"],
])("%j is refused with the fix", async (changes, message, rows = "") => {
  await expect(load(changes, { rows })).rejects.toThrow(message);
});

test("a size may have the headers of a cloud's table", async () => {
  const file = scratch({
    "a.csv": "instanceType,capacityType,pricePerHour,vCPUs,Memory (GiB),GPU,Max pods\nx,spot,1,8,32,1,58\n",
  });
  expect([...(await readPriceList(file("a.csv"))).values()][0].size).toEqual({
    cpu: 8,
    memory: 2 ** 35,
    gpus: 1,
    pods: 58,
  });
});

test("an import writes a type's size back as it read it", async () => {
  const file = scratch({
    "a.csv": "instanceType,capacityType,pricePerHour,cpu,memory,pods\nx,spot,1,8,7.5,30\ny,spot,2,,,\n",
  });
  const sizesIn = async (name) => [...(await readPriceList(file(name))).values()].map(({ size }) => size);
  writeFileSync(file("b.csv"), priceListText([...(await readPriceList(file("a.csv"))).values()]));
  expect(await sizesIn("b.csv")).toEqual([{ cpu: 8, memory: 7.5 * 2 ** 30, pods: 30 }, undefined]);
});
