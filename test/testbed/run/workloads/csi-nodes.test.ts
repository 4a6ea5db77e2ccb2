import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { listAll } from "../../../../src/kube/list.js";
import { csiNode, template, yamlOf } from "../../../support/builders.js";
import { cli, scratch } from "../../../support/cli.js";
import { startCluster } from "../../../support/cluster.js";
import { csiNodeFaults, csiNodesPath } from "../../../support/csi-nodes.js";
import { startFaultProxy } from "../../../support/fault-proxy.js";
import { site } from "../../../support/runs.js";

// Of its own, as any provider in the cluster would repair a pool's CSINodes.
let cluster;
beforeAll(async () => void (cluster = await startCluster()));
afterAll(() => cluster.stop());

const faults = () => csiNodeFaults(cluster.client);
const csiNodes = () => listAll<any>(cluster.client, csiNodesPath);
const nodePool = (nodeCount, labels = {}) => ({
  apiVersion: "kwok.sigs.run-ai.com/v1beta1",
  kind: "NodePool",
  metadata: { name: "fixed" },
  spec: { nodeCount, nodeTemplate: template("fixed", { labels }) },
});

async function startProxy() {
  const proxy = await startFaultProxy(cluster.kubeconfig, scratch()("kubeconfig"));
  onTestFinished(proxy.stop);
  return proxy;
}

function pools(verb, pool, { kubeconfig } = cluster) {
  const file = scratch({ "pool.yaml": yamlOf(pool) })("pool.yaml");
  return cli(["pools", verb, "-f", file, "--kubeconfig", kubeconfig]);
}

async function deleteAll() {
  expect(await pools("delete", nodePool(0))).toMatchObject({ exitCode: 0 });
  await expect.poll(csiNodes).toEqual([]);
}

/** Kills what `start` starts at its first such write. */
async function killAt(method, target, start) {
  const proxy = await startProxy();
  let isReached = false;
  proxy.fault = (request) =>
    request.method === method && request.url.includes(target) && (isReached = true) ? "silence" : undefined;
  const child = start(proxy);
  await expect.poll(() => isReached).toBe(true);
  child.kill("SIGKILL");
  await child;
}

test("a NodePool's nodes get their CSINodes first, also when they are replaced, and lose them last", async () => {
  const proxy = await startProxy();
  await pools("apply", nodePool(1), proxy);
  expect(proxy.requests.filter(({ method }) => method !== "GET").map(({ url }) => url.split("?")[0])).toEqual(
    [csiNodesPath, "/api/v1/nodes", `${csiNodesPath}/fixed-0`],
  );
  for (const pool of [nodePool(40), nodePool(40, { edited: "yes" }), nodePool(3, { edited: "yes" })]) {
    expect(await pools("apply", pool)).toMatchObject({ exitCode: 0 });
    await expect.poll(faults).toEqual([]);
    expect(await csiNodes()).toHaveLength(pool.spec.nodeCount);
  }
  await deleteAll();
});

test("a CSINode that an earlier Node of the name owns is replaced, and someone else's is left alone", async () => {
  // The garbage collector cannot look up this owner, so the CSINode is still there, as it is just after a deletion.
  const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Node", name: "fixed-0", uid: "earlier" }];
  for (const metadata of [{ name: "fixed-0", ownerReferences }, { name: "fixed-1" }])
    await cluster.client.text("POST", csiNodesPath, { body: { metadata, spec: { drivers: [] } } });
  await pools("apply", nodePool(2));
  expect(await faults()).toEqual(["fixed-1 is unattached"]);
  await cluster.client.text("DELETE", `${csiNodesPath}/fixed-1`);
  await deleteAll();
});

test("without the right, a NodePool comes with one warning, and the next apply gives its nodes their CSINodes", async () => {
  const proxy = await startProxy();
  proxy.fault = ({ url }) => (url.includes("csinodes") ? 403 : undefined);
  const { exitCode, stderr } = await pools("apply", nodePool(3), proxy);
  expect([exitCode, stderr.match(/warning: .*aborts every loop/g)?.length]).toEqual([0, 1]);
  expect(await faults()).toHaveLength(3);
  await pools("apply", nodePool(3));
  expect(await faults()).toEqual([]);
  await deleteAll();
});

test("a NodePool whose nodes are refused leaves no CSINode", async () => {
  expect(await pools("apply", nodePool(3, { bad: "not a label value" }))).toMatchObject({ exitCode: 2 });
  const proxy = await startProxy();
  proxy.fault = ({ method, url }) => (method === "POST" && url.startsWith("/api/v1/nodes") ? 422 : undefined);
  expect(await pools("apply", nodePool(3), proxy)).toMatchObject({ exitCode: 2 });
  expect(await csiNodes()).toEqual([]);
});

test.for([
  ["POST", "/api/v1/nodes"],
  ["PATCH", "csinodes"],
])(
  "what `pools apply` leaves when killed at %s %s, the next apply or delete settles",
  async ([method, target]) => {
    for (const verb of ["apply", "delete"]) {
      await killAt(method, target, (proxy) => pools("apply", nodePool(3), proxy));
      expect(await faults()).not.toEqual([]);
      await pools(verb, nodePool(1));
      await expect.poll(faults).toEqual([]);
      await deleteAll();
    }
  },
);

const node = (name) => ({ ...template(name), metadata: { name } });

test("a scenario's Nodes get CSINodes, which it may describe itself before or after, and none outlives the run", async () => {
  const { runThere } = await site({ kubeconfig: cluster.kubeconfig });
  const own = (name, count) => {
    const { spec, ...rest } = csiNode(name, count);
    return { ...rest, metadata: { name }, spec: { drivers: [{ ...spec.drivers[0], nodeID: name }] } };
  };
  const manifests = [node("plain"), own("before", 1), node("before"), node("after"), own("after", 2)];
  const { child } = runThere({ steps: [...manifests.map((apply) => ({ apply })), { sleep: "1h" }] });
  const limits = async () =>
    (await csiNodes()).map(({ metadata, spec }) => [metadata.name, spec.drivers?.[0]?.allocatable.count]);
  await expect.poll(limits).toEqual([
    ["after", 2],
    ["before", 1],
    ["plain", undefined],
  ]);
  child.kill("SIGINT");
  await child;
  await expect.poll(csiNodes).toEqual([]);
});

test.for([node("plain"), nodePool(2)])(
  "`cleanup --run` removes the CSINodes of a run that was killed before it made its $kind",
  async (apply) => {
    const { flags, runThere } = await site({ kubeconfig: cluster.kubeconfig });
    const start = ({ kubeconfig }) => runThere({ steps: [{ apply }] }, "--kubeconfig", kubeconfig).child;
    await killAt(apply.kind === "Node" ? "PATCH" : "POST", "/api/v1/nodes", start);
    expect(await csiNodes()).not.toEqual([]);
    expect(await cli(["cleanup", "--run", ...flags.slice(0, 3)])).toMatchObject({ exitCode: 0 });
    expect(await csiNodes()).toEqual([]);
  },
);
