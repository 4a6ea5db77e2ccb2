import { expect, test } from "vitest";
import { listAll } from "../../../src/kube/list.js";
import { csiNode, resourceSlice, template } from "../../support/builders.js";
import { scratch, serve } from "../../support/cli.js";
import { startFaultProxy } from "../../support/fault-proxy.js";
import { createWorld } from "../../support/world.js";

const templates = [
  template("web"),
  template("plain"),
  resourceSlice("web", "d0"),
  resourceSlice("web", "d1"),
  csiNode("web", 3),
];

async function equipped() {
  const world = await createWorld({ templates });
  const owned = (path) =>
    listAll<any>(world.kube, path, { labelSelector: `kwok-grpc-provider/owner=${world.name}` });
  const [slices, csiNodes] = [
    () => owned("/apis/resource.k8s.io/v1/resourceslices"),
    () => owned("/apis/storage.k8s.io/v1/csinodes"),
  ];
  return {
    world,
    slices,
    csiNodes,
    counts: async () => [(await slices()).length, (await csiNodes()).length],
  };
}

test("each node gets its own slices and CSINode, the CSINode first, and they go with it", async () => {
  const { world, slices, csiNodes, counts } = await equipped();
  const proxy = await world.startBehindProxy();
  await world.increase("web", 1);
  const [
    {
      metadata: { name, uid },
    },
  ] = await world.settled("web", 1);
  await expect.poll(counts).toEqual([2, 1]);
  const metadata = { ownerReferences: [{ kind: "Node", name, uid }] };
  const pool = { name, resourceSliceCount: 2 };
  expect(await slices()).toMatchObject(
    ["d0", "d1"].map((device) => ({ metadata, spec: { nodeName: name, pool, devices: [{ name: device }] } })),
  );
  await expect
    .poll(csiNodes)
    .toMatchObject([{ metadata, spec: { drivers: [{ nodeID: name, allocatable: { count: 3 } }] } }]);
  const created = proxy.requests
    .filter(({ method }) => method === "POST")
    .map(({ url }) => /(\w+)(\?|$)/.exec(url)?.[1]);
  expect(created.slice(0, 4)).toEqual(["csinodes", "nodes", "resourceslices", "resourceslices"]);

  await world.increase("plain", 1);
  await expect.poll(counts).toEqual([2, 2]);
  await world.remove("plain", await world.ids("plain"));
  await world.kube.text("DELETE", `/api/v1/nodes/${name}`);
  await expect.poll(counts).toEqual([0, 0]);
});

test.for(["/api/v1/nodes", "/csinodes/", "/resourceslices"])(
  "killed just before it writes to %s, the provider finishes after a restart",
  async (target, context) => {
    const { world, counts } = await equipped();
    const proxy = await startFaultProxy(world.kubeconfig, scratch()("kubeconfig"));
    context.onTestFinished(proxy.stop);
    let isReached = false;
    proxy.fault = ({ method, url }) =>
      method !== "GET" && url.includes(target) && (isReached = true) ? "silence" : undefined;
    const first = await serve([...world.flags, `--kubeconfig=${proxy.kubeconfig}`, "--listen=127.0.0.1:0"]);
    world.connect(first.address);
    await world.increase("web", 2);
    await expect.poll(() => isReached).toBe(true);
    await first.kill("SIGKILL");
    await world.start();
    await expect.poll(counts).toEqual([4, 2]);
    await world.remove("web", await world.ids("web"));
    await expect.poll(counts).toEqual([0, 0]);
  },
);

test("the CSINode of a Node that is refused is removed", async () => {
  const { world, counts } = await equipped();
  const proxy = await world.startBehindProxy();
  proxy.fault = ({ method, url }) => (method === "POST" && url.startsWith("/api/v1/nodes") ? 422 : undefined);
  await world.increase("web", 1);
  await expect.poll(() => world.group("web")).toMatchObject({ failed: 1 });
  await expect.poll(counts).toEqual([0, 0]);
});
