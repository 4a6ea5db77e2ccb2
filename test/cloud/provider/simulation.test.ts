import { status } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { scaleGroup } from "../../../src/cloud/grpc/client.js";
import { isReady } from "../../../src/kube/node.js";
import { template } from "../../support/builders.js";
import { startWorld } from "../../support/world.js";

const simulate = (defaults, extra = {}) =>
  startWorld({ config: { simulation: { defaults } }, flags: { registerReady: true }, ...extra });
const errors = async (world, id) =>
  (await world.instances(id)).flatMap(({ status: { error } }) =>
    error ? [`${error.code} ${error.errorClass}`] : [],
  );

test("bootDelay, readyDelay and deleteDelay each hold their step back, across a restart too", async () => {
  const world = await simulate({ bootDelay: "1s", readyDelay: { min: "2s", max: "3s" }, deleteDelay: "1s" });
  let since = Date.now();
  await world.increase("web", 1);
  const [held] = await world.settled("web", 1);
  expect(Date.now() - since).toBeGreaterThanOrEqual(1000);
  expect([isReady(held), held.metadata.annotations["kwok.x-k8s.io/node"]]).toEqual([false, undefined]);

  await world.restart({ registerReady: true });
  await expect
    .poll(async () => (await world.nodes())[0].metadata.annotations["kwok.x-k8s.io/node"])
    .toBe("fake");
  const [node] = await world.nodes();
  expect([isReady(node), node.metadata.labels["kwok-partition"]]).toEqual([true, "a"]);
  expect(Date.now() - since).toBeGreaterThanOrEqual(3000);

  since = Date.now();
  await world.remove("web", await world.ids("web"));
  expect(await world.target("web")).toBe(0);
  await world.settled("web", 0);
  expect(Date.now() - since).toBeGreaterThanOrEqual(1000);
});

test("a partial stock-out fails only the launches beyond capacity, under new ids each time", async () => {
  const world = await simulate({ capacity: 3 });
  await world.increase("web", 5);
  expect(await errors(world, "web")).toEqual(["STOCKOUT 1", "STOCKOUT 1"]);
  const failed = (await world.ids("web")).slice(3);
  await world.remove("web", failed);
  await world.increase("web", 1);
  expect(failed).not.toContain((await world.ids("web"))[3]);
  await expect.poll(() => world.group("web")).toMatchObject({ running: 3, failed: 1 });
});

test("a quota is shared between groups", async () => {
  const templates = [template("small"), template("large", { resources: { cpu: "8" } })];
  const world = await startWorld({
    templates,
    config: { simulation: { quotas: { cores: { groups: ["small", "large"], cpu: 20 } } } },
  });
  await world.increase("small", 1);
  await world.increase("large", 3);
  await world.increase("small", 1);
  expect([await errors(world, "large"), await errors(world, "small")]).toEqual([
    ["QUOTA_EXCEEDED 1"],
    ["QUOTA_EXCEEDED 1"],
  ]);
  await expect.poll(() => world.nodes()).toHaveLength(3);
});

test("launch errors, never-registers and never-readies each look as a cloud's would", async () => {
  const groups = {
    error: { launchErrorRate: 1 },
    absent: { neverRegisterRate: 1 },
    unready: { neverReadyRate: 1 },
    fine: {},
  };
  const world = await startWorld({
    templates: Object.keys(groups).map((id) => template(id)),
    config: { simulation: { groups } },
    flags: { registerReady: true },
  });
  for (const id of Object.keys(groups)) await world.increase(id, 1);
  await world.settled("fine", 1);
  const [unready] = await world.settled("unready", 1);
  expect([isReady(unready), unready.metadata.annotations["kwok-grpc-provider/ready-at"]]).toEqual([
    false,
    "never",
  ]);
  expect(await errors(world, "error")).toEqual(["LAUNCH_FAILED 99"]);
  expect(await world.group("absent")).toMatchObject({ target: 1, creating: 1 });
  expect(await world.nodes()).toHaveLength(2);
});

test("a min-count above capacity fills the capacity and lists no failures", async () => {
  const world = await simulate({ capacity: 2 }, { templates: [template("web", { min: 5 })] });
  expect(await world.settled("web", 2)).toHaveLength(2);
});

test("an interrupted node is tainted first, then goes", async () => {
  const world = await simulate({ interruption: { meanLifetime: "200ms", notice: "3s" } });
  await world.increase("web", 1);
  await expect
    .poll(async () => (await world.nodes())[0]?.spec.taints.map(({ key }) => key))
    .toEqual(["kwok-provider", "cloud.google.com/impending-node-termination"]);
  await world.settled("web", 0);
  expect(await world.metrics()).toContain('kwok_provider_interruptions_total{group="web"} 1');
});

test("call faults delay or fail one method, and a failed call changes nothing", async () => {
  const calls = {
    NodeGroupIncreaseSize: { errorRate: 1, errorCode: "ABORTED" },
    Refresh: { latency: "300ms" },
  };
  const world = await startWorld({ config: { simulation: { calls } } });
  await expect(world.increase("web", 1)).rejects.toMatchObject({ code: status.ABORTED });
  expect(await world.target("web")).toBe(0);
  const since = Date.now();
  await world.rpc.call("Refresh");
  expect(Date.now() - since).toBeGreaterThanOrEqual(295);
});

test("a zonal group's nodes carry their zone", async () => {
  const world = await simulate({ zones: ["z1", "z2"] });
  await world.increase("web-z2", 1);
  expect((await world.settled("web-z2", 1))[0].metadata.labels).toMatchObject({
    pool: "web",
    "topology.kubernetes.io/zone": "z2",
  });
});

test("start-up taints lift one by one, across a restart too, and the autoscaler's template has none", async () => {
  const startupTaints = [
    { key: "quick", for: "1s" },
    { key: "slow", value: "true", effect: "NoExecute", for: "4s" },
  ];
  const world = await simulate({ startupTaints });
  await world.increase("web", 1);
  const taints = async () => (await world.nodes())[0]?.spec.taints.map(({ key }) => key);
  await expect.poll(taints).toEqual(["kwok-provider", "quick", "slow"]);
  await expect.poll(taints).toEqual(["kwok-provider", "slow"]);
  await world.restart();
  await expect.poll(taints).toEqual(["kwok-provider"]);
  expect((await world.rpc.call("NodeGroupTemplateNodeInfo", { id: "web" })).node.includes("slow")).toBe(
    false,
  );
});

test("under a listDelay a launch counts at once, is listed later, and can be scaled away meanwhile", async () => {
  const world = await simulate({ listDelay: "2s", bootDelay: "1h" });
  await world.increase("web", 3);
  expect([await world.target("web"), await world.ids("web")]).toEqual([3, []]);
  expect(await scaleGroup(world.rpc, "web", 2)).toBe(3);
  expect(await world.group("web")).toMatchObject({ target: 2, creating: 2 });
  await expect.poll(() => world.ids("web")).toHaveLength(2);
});

test("topUp: false leaves a group below its minimum, at its desired-count", async () => {
  const world = await simulate(
    { topUp: false },
    { templates: [template("web", { min: 3, desired: 1 }), template("empty", { min: 2 })] },
  );
  await world.settled("web", 1);
  expect(await world.group("empty")).toMatchObject({ min: 2, target: 0 });
});

test("late resources come one by one, across a restart and an edit too, and the template has them all", async () => {
  const resources = { "nvidia.com/gpu": "4", "example.com/nic": "2" };
  const resourceDelay = { "example.com/nic": "1s", "nvidia.com/gpu": "4s" };
  const world = await simulate({ resourceDelay }, { templates: [template("web", { resources })] });
  await world.increase("web", 1);
  const offered = async () => {
    const [{ status }] = await world.nodes();
    return Object.keys(resources).map((name) => `${status.allocatable[name]}/${status.capacity[name]}`);
  };
  const [node] = await world.settled("web", 1);
  expect([isReady(node), Object.keys(node.status.allocatable).sort()]).toEqual([
    true,
    ["cpu", "memory", "pods"],
  ]);
  const shown = (await world.rpc.call("NodeGroupTemplateNodeInfo", { id: "web" })).node;
  expect([shown.includes("nvidia.com/gpu"), shown.includes("late-resources")]).toEqual([true, false]);
  await expect.poll(offered).toEqual(["undefined/undefined", "2/2"]);
  await world.setConfig({});
  await world.setTemplates([template("web")]);
  await world.restart();
  await expect.poll(offered).toEqual(["4/4", "2/2"]);
  expect((await world.nodes())[0].metadata.annotations).not.toHaveProperty([
    "kwok-grpc-provider/late-resources",
  ]);
});

test("advertised changes the template and not the nodes, across a restart too, until an edit ends it", async () => {
  const world = await simulate(
    { advertised: { metadata: { labels: { team: null } } } },
    { templates: [template("web", { labels: { team: "vision" } })] },
  );
  const isShown = async () =>
    (await world.rpc.call("NodeGroupTemplateNodeInfo", { id: "web" })).node.includes("vision");
  await world.increase("web", 1);
  expect((await world.settled("web", 1))[0].metadata.labels.team).toBe("vision");
  await world.restart();
  expect(await isShown()).toBe(false);
  await world.setConfig({});
  await expect.poll(isShown).toBe(true);
});
