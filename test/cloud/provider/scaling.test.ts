import { status } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { kubernetes } from "../../../src/cloud/grpc/schema.js";
import { sizeKey, template } from "../../support/builders.js";
import { createWorld, startWorld } from "../../support/world.js";

const countBy = (nodes, label) =>
  nodes.reduce(
    (counts, { metadata: { labels } }) => ({ ...counts, [labels[label]]: (counts[labels[label]] ?? 0) + 1 }),
    {},
  );

test("an increase raises the target at once and yields complete nodes, balanced over the partitions", async () => {
  const world = await startWorld({ templates: [template("GPU_Large")], config: { partitions: ["x", "y"] } });
  await world.increase("GPU_Large", 10);
  expect(await world.target("GPU_Large")).toBe(10);
  const nodes = await world.settled("GPU_Large", 10);
  const { name } = nodes[0].metadata;
  expect(name).toMatch(/^gpu-large-\w{5}-\d+$/);
  expect(nodes[0]).toMatchObject({
    metadata: {
      labels: { pool: "GPU_Large", "kubernetes.io/hostname": name, "kwok.x-k8s.io/node": "fake" },
      annotations: {
        "kwok.x-k8s.io/node": "fake",
        [sizeKey("name")]: "GPU_Large",
        "metrics.k8s.io/resource-metrics-path": `/metrics/nodes/${name}/metrics/resource`,
      },
    },
    spec: {
      providerID: `kwok:${name}`,
      taints: [{ key: "kwok-provider", value: "true", effect: "NoSchedule" }],
    },
    status: { allocatable: { cpu: "4" }, nodeInfo: { kubeletVersion: "fake" } },
  });
  expect(nodes[0].status.conditions).toBeUndefined();
  expect(countBy(nodes, "kwok-partition")).toEqual({ x: 5, y: 5 });
  expect(
    (await world.rpc.call("NodeGroupForNode", { node: { providerID: `kwok:${name}` } })).nodeGroup,
  ).toMatchObject({ id: "GPU_Large", maxSize: 200 });
});

test.each([
  ["--register-ready", { flags: { registerReady: true } }],
  [
    "a Ready template",
    { templates: [template("web", { status: { conditions: [{ type: "Ready", status: "True" }] } })] },
  ],
])("with %s a node registers Ready", async (_, options) => {
  const world = await startWorld({ ...options, config: { nodes: { skipTaint: true } } });
  const before = Date.now() - 1000;
  await world.increase("web", 1);
  const [node] = await world.settled("web", 1);
  const ready = node.status.conditions.find(({ type }) => type === "Ready");
  expect([node.status.phase, ready.status, node.spec.taints]).toEqual(["Running", "True", undefined]);
  expect(Date.parse(ready.lastHeartbeatTime)).toBeGreaterThanOrEqual(before);
});

test("the template is a Ready node, the same for both generations", async () => {
  const world = await startWorld();
  const { node, oldNode } = await world.rpc.call("NodeGroupTemplateNodeInfo", { id: "web" });
  expect(node).toEqual(oldNode);
  expect(kubernetes.Node.deserialize(node).status).toMatchObject({
    allocatable: { memory: { text: "16Gi" } },
    conditions: expect.arrayContaining([expect.objectContaining({ type: "Ready", status: "True" })]),
  });
});

test("refusals have distinct codes and change nothing", async () => {
  const world = await startWorld({
    templates: [template("web", { min: 2, max: 5 }), template("big")],
    flags: { maxNodes: 20 },
  });
  await world.settled("web", 2);
  const ids = await world.ids("web");
  const codeOf = (call) =>
    call.then(
      () => "OK",
      ({ code }) => status[code],
    );
  expect(await codeOf(world.increase("wbe", 1))).toBe("NOT_FOUND");
  expect(await codeOf(world.increase("web", 0))).toBe("INVALID_ARGUMENT");
  expect(await codeOf(world.rpc.call("NodeGroupDecreaseTargetSize", { id: "web", delta: 1 }))).toBe(
    "INVALID_ARGUMENT",
  );
  expect(await codeOf(world.increase("web", 2 ** 31 - 1))).toBe("OUT_OF_RANGE");
  expect(await codeOf(world.increase("big", 19))).toBe("RESOURCE_EXHAUSTED");
  expect(await codeOf(world.remove("web", [ids[0]]))).toBe("FAILED_PRECONDITION");
  expect(await codeOf(world.remove("big", [ids[0]]))).toBe("INVALID_ARGUMENT");
  await world.settled("big", 0);
  expect(await world.ids("web")).toEqual(ids);
});

test("a deletion lowers the target at once and can be repeated", async () => {
  const world = await startWorld();
  await world.increase("web", 3);
  await world.settled("web", 3);
  const [first] = await world.ids("web");
  await world.remove("web", [first, first]);
  expect(await world.target("web")).toBe(2);
  await world.settled("web", 2);
  await world.remove("web", [first]);
  await world.settled("web", 2);
});

test("a decrease cancels what has no node, and no more", async () => {
  const world = await startWorld();
  await world.increase("web", 2);
  await world.settled("web", 2);
  await world.edit(() => world.setConfig({ simulation: { defaults: { bootDelay: "1h" } } }));
  await world.increase("web", 3);
  await world.rpc.call("NodeGroupDecreaseTargetSize", { id: "web", delta: -1 });
  expect(await world.target("web")).toBe(4);
  await world.rpc.call("NodeGroupDecreaseTargetSize", { id: "web", delta: -5 });
  await world.settled("web", 2);
});

test("a group starts at desired-count once, and is topped up to min-count", async () => {
  const world = await startWorld({
    templates: [template("web", { desired: 3 }), template("base", { min: 2 })],
  });
  await world.settled("web", 3);
  const [victim] = await world.settled("base", 2);
  await world.remove("web", await world.ids("web"));
  await world.settled("web", 0);
  await world.restart();
  await world.kube.text("DELETE", `/api/v1/nodes/${victim.metadata.name}`);
  await expect.poll(() => world.ids("base")).not.toContain(victim.spec.providerID);
  await world.settled("base", 2);
  await world.settled("web", 0);
});

test("a node that the API server rejects becomes a failed instance with the reason", async () => {
  const world = await startWorld({ templates: [template("web", { labels: { bad: "not valid!" } })] });
  await world.increase("web", 2);
  await expect.poll(() => world.group("web")).toMatchObject({ target: 2, failed: 2 });
  const [instance] = await world.instances("web");
  expect(instance.status).toMatchObject({
    state: 2,
    error: { code: "NODE_REJECTED", errorClass: 99, message: expect.stringContaining("not valid!") },
  });
  expect(
    (await world.rpc.call("NodeGroupForNode", { node: { providerID: instance.id, name: instance.id } }))
      .nodeGroup.id,
  ).toBe("web");
  await world.remove("web", await world.ids("web"));
  await world.settled("web", 0);
});

test("a top-up that fails backs off and is never listed as failed", async () => {
  const world = await createWorld({
    templates: [template("web", { min: 2, labels: { bad: "not valid!" } })],
  });
  const proxy = await world.startBehindProxy();
  const creates = () =>
    proxy.requests.filter(({ method, url }) => method === "POST" && url.startsWith("/api/v1/nodes"));
  let failed = 0;
  await expect
    .poll(async () => ((failed += (await world.group("web"))?.failed ?? 0), creates().length), {
      interval: 10,
    })
    .toBeGreaterThanOrEqual(6);
  expect(failed).toBe(0);
  expect(creates()[4].at - creates()[2].at).toBeGreaterThanOrEqual(2000);
});

test("one call deletes 5,000 full-size instances", async () => {
  const world = await startWorld({
    templates: [template("web", { max: 5000 })],
    config: { simulation: { defaults: { bootDelay: "1h" } } },
  });
  await world.increase("web", 5000);
  const labels = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`example.com/label-${n}`, "v".repeat(40)]),
  );
  const nodes = (await world.ids("web")).map((providerID) => ({ providerID, labels, annotations: labels }));
  await world.rpc.call("NodeGroupDeleteNodes", { id: "web", nodes });
  await world.settled("web", 0);
  const oversized = { id: "web", nodes: [{ name: "x".repeat(65 * 2 ** 20) }] };
  await expect(world.rpc.call("NodeGroupDeleteNodes", oversized)).rejects.toMatchObject({
    code: status.RESOURCE_EXHAUSTED,
  });
});
