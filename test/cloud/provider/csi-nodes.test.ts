import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { cleanUp } from "../../../src/cloud/state/cleanup.js";
import { orMissing } from "../../../src/kube/api-error.js";
import { listAll } from "../../../src/kube/list.js";
import { csiNode, sizeKey, template } from "../../support/builders.js";
import { scratch, serve } from "../../support/cli.js";
import { startCluster } from "../../support/cluster.js";
import { csiNodeFaults, csiNodesPath } from "../../support/csi-nodes.js";
import { startFaultProxy } from "../../support/fault-proxy.js";
import { createWorld } from "../../support/world.js";

// A provider serves every NodePool's nodes, and with a flag all nodes, so these tests share a cluster with no others.
let cluster;
beforeAll(async () => void (cluster = await startCluster()));
afterAll(() => cluster.stop());

const skip = { nodes: { skipCSINode: true } };

async function setUp(options = {}) {
  const world = await createWorld({ kubeconfig: cluster.kubeconfig, ...options });
  const labelSelector = `kwok-grpc-provider/owner=${world.name}`;
  return {
    world,
    faults: () => csiNodeFaults(world.kube, labelSelector),
    csiNodes: () => listAll<any>(world.kube, csiNodesPath, { labelSelector }),
    csiNodeOf: (name) => orMissing(world.kube.json<any>("GET", `${csiNodesPath}/${name}`)),
  };
}

const writesOf = (proxy) =>
  proxy.requests
    .filter(({ method, url }) => method !== "GET" && url.includes("nodes"))
    .map(({ method, url }) => `${method} ${url.includes("csinodes") ? "CSINode" : "Node"}`);

/** Has a provider make two nodes, and kills it once both wait at this write. */
async function killAt(world, method, target) {
  const proxy = await startFaultProxy(world.kubeconfig, scratch()("kubeconfig"));
  onTestFinished(proxy.stop);
  let reached = 0;
  proxy.fault = (request) =>
    request.method === method && request.url.includes(target) && ++reached ? "silence" : undefined;
  const first = await serve([...world.flags, `--kubeconfig=${proxy.kubeconfig}`, "--listen=127.0.0.1:0"]);
  world.connect(first.address);
  await world.increase("web", 2);
  await expect.poll(() => reached).toBeGreaterThanOrEqual(2);
  await first.kill("SIGKILL");
}

test("by default a node gets a CSINode without drivers, first, for two more writes, and it goes with the node", async () => {
  const { world, faults, csiNodes } = await setUp();
  const proxy = await world.startBehindProxy();
  await world.increase("web", 1);
  await world.settled("web", 1);
  await expect.poll(faults).toEqual([]);
  expect((await csiNodes()).map(({ spec }) => spec.drivers ?? [])).toEqual([[]]);
  await world.remove("web", await world.ids("web"));
  await expect.poll(csiNodes).toEqual([]);
  expect(writesOf(proxy)).toEqual(["POST CSINode", "POST Node", "PATCH CSINode", "DELETE Node"]);
});

test("a node that is being deleted keeps its CSINode until it has gone", async () => {
  const { world, faults, csiNodes } = await setUp({ templates: [template("web", { desired: 1 })] });
  await world.start();
  const [{ metadata }] = await world.settled("web", 1);
  const hold = (finalizers) =>
    world.kube.text("PATCH", `/api/v1/nodes/${metadata.name}`, {
      body: { metadata: { finalizers } },
      contentType: "application/merge-patch+json",
    });
  await hold(["example.com/hold"]);
  await world.remove("web", await world.ids("web"));
  await expect.poll(async () => (await world.node(metadata.name)).metadata.deletionTimestamp).toBeDefined();
  await world.restart();
  await world.increase("web", 1);
  await expect.poll(world.nodes).toHaveLength(2);
  await expect.poll(faults).toEqual([]);
  await hold(null);
  await expect.poll(csiNodes).toHaveLength(1);
});

test("nodes.skipCSINode makes none, and nodes that were made without one get theirs after an edit or a restart", async () => {
  const { world, faults, csiNodes } = await setUp({ config: skip });
  const proxy = await world.startBehindProxy();
  await world.increase("web", 2);
  const [{ metadata }] = await world.settled("web", 2);
  expect(writesOf(proxy)).toEqual(["POST Node", "POST Node"]);
  await world.setConfig({});
  await expect.poll(faults).toEqual([]);

  await world.provider.stop();
  await world.kube.text("DELETE", `${csiNodesPath}/${metadata.name}`);
  await world.setTemplates([template("web"), csiNode("web", 3)]);
  await world.start();
  await expect.poll(faults).toEqual([]);
  expect((await csiNodes())[0].spec.drivers).toMatchObject([{ allocatable: { count: 3 } }]);
});

test("a template's CSINode outweighs nodes.skipCSINode, with a warning", async () => {
  const { world, csiNodes } = await setUp({
    config: skip,
    templates: [template("web"), csiNode("web", 3), template("plain", { desired: 1 })],
  });
  await world.start();
  await expect.poll(csiNodes).toHaveLength(1);
  expect(JSON.stringify(world.logs)).toContain("nodes.skipCSINode has no effect");
});

test("an adopted node and a NodePool's get a CSINode, and any other only with --csi-nodes-for-all", async () => {
  const { world, csiNodeOf } = await setUp();
  await world.start();
  await world.addStranger({ metadata: { name: "stranger" } });
  const served = [
    await world.addStranger({
      metadata: { name: "built-in", annotations: { [sizeKey("name")]: "web" } },
      spec: { providerID: "kwok:built-in" },
    }),
    await world.addStranger({
      metadata: { name: "pool-0", labels: { "kwok-grpc-provider/pool-kind": "NodePool" } },
    }),
  ];
  for (const { metadata } of served)
    await expect
      .poll(() => csiNodeOf(metadata.name))
      .toMatchObject({ metadata: { ownerReferences: [{ uid: metadata.uid }] } });
  expect(await csiNodeOf("stranger")).toBeUndefined();

  await world.restart({ csiNodesForAll: true });
  await expect.poll(() => csiNodeOf("stranger")).toBeDefined();
  // The CSINode of the first of this name may outlive it a moment.
  await world.kube.text("DELETE", "/api/v1/nodes/stranger");
  const { uid } = (await world.addStranger({ metadata: { name: "stranger" } })).metadata;
  await expect.poll(() => csiNodeOf("stranger")).toMatchObject({ metadata: { ownerReferences: [{ uid }] } });
});

test.for(["GET POST PATCH DELETE", "POST", "PATCH"])(
  "while %s of CSINodes is forbidden, nodes come and the log says once what will break; then they are repaired",
  async (methods) => {
    const { world, faults } = await setUp();
    const proxy = await world.startBehindProxy();
    proxy.fault = ({ method, url }) =>
      methods.includes(method) && url.includes("csinodes") ? 403 : undefined;
    const warnings = () =>
      world.logs.filter(({ msg }) => /CSINodes are refused.*aborts every loop/.test(msg));
    for (const size of [3, 6]) {
      await world.increase("web", 3);
      await world.settled("web", size);
      await expect.poll(warnings).toHaveLength(1);
    }
    expect(await faults()).toHaveLength(6);
    proxy.fault = () => undefined;
    await expect.poll(faults).toEqual([]);
    await expect.poll(() => JSON.stringify(world.logs)).toContain("no longer refused");
    expect(warnings()).toHaveLength(1);
  },
);

test.for([
  ["POST", "csinodes"],
  ["POST", "/api/v1/nodes"],
  ["PATCH", "csinodes"],
])("the reply to %s %s may be lost", async ([method, target]) => {
  const { world, faults } = await setUp();
  const proxy = await world.startBehindProxy();
  let losses = 0;
  proxy.fault = (request) =>
    request.method === method && request.url.includes(target) && losses++ < 2 ? "lose-reply" : undefined;
  await world.increase("web", 2);
  await world.settled("web", 2);
  await expect.poll(faults).toEqual([]);
});

test("the CSINode of a launch that is cancelled before its Node is removed", async () => {
  const { world, csiNodes } = await setUp();
  const proxy = await world.startBehindProxy();
  proxy.fault = ({ method, url }) => (method === "POST" && url.startsWith("/api/v1/nodes") ? 503 : undefined);
  await world.increase("web", 2);
  await expect.poll(csiNodes).toHaveLength(2);
  await world.rpc.call("NodeGroupDecreaseTargetSize", { id: "web", delta: -2 });
  await expect.poll(csiNodes).toEqual([]);
});

const writes = [
  ["POST", "csinodes"],
  ["POST", "/api/v1/nodes"],
  ["PATCH", "csinodes"],
];

test.for(writes)("killed at %s %s, the provider finishes after a restart", async ([method, target]) => {
  const { world, faults, csiNodes } = await setUp();
  await killAt(world, method, target);
  await world.start();
  await world.settled("web", 2);
  await expect.poll(faults).toEqual([]);
  await world.remove("web", await world.ids("web"));
  await expect.poll(csiNodes).toEqual([]);
});

test.for(writes.slice(1))("killed at %s %s, it leaves nothing after `cleanup`", async ([method, target]) => {
  const { world, csiNodes } = await setUp();
  await killAt(world, method, target);
  expect(await csiNodes()).toHaveLength(2);
  await cleanUp(world.kube, {
    namespace: world.name,
    owner: world.name,
    dryRun: false,
    isStopped: true,
    warn() {},
  });
  expect(await csiNodes()).toEqual([]);
});

test.for([{}, skip])(
  "with %j, a restart removes the CSINodes of launches that it has forgotten",
  async (config) => {
    const { world, csiNodes } = await setUp();
    await killAt(world, "POST", "/api/v1/nodes");
    await world.kube.text(
      "DELETE",
      `/api/v1/namespaces/${world.name}/configmaps/kwok-grpc-provider-state-${world.name}`,
    );
    await world.setConfig(config);
    expect(await csiNodes()).toHaveLength(2);
    await world.start();
    await expect.poll(csiNodes).toEqual([]);
  },
);
