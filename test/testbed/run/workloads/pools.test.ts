import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseDocuments } from "../../../../src/base/yaml.js";
import { conditionsAt } from "../../../../src/cloud/fleet/node-manifest.js";
import { listAll } from "../../../../src/kube/list.js";
import { createObjects } from "../../../../src/kube/objects.js";
import { parsePool } from "../../../../src/testbed/input/workload/pool.js";
import { applyPool } from "../../../../src/testbed/run/workloads/converge.js";
import { template } from "../../../support/builders.js";
import { cli, cliJson, scratch } from "../../../support/cli.js";
import { startCluster } from "../../../support/cluster.js";
import { createWorld } from "../../../support/world.js";

const manifests = readFileSync("test/fixtures/pools.yaml", "utf8");
const onlyTheCluster = expect.stringMatching(/^cluster: [^\n]*$/);
let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster.stop());

test("all six kinds apply, follow edits up and down, and delete only their own objects", async () => {
  const world = await createWorld({ kubeconfig: cluster.kubeconfig });
  await world.start();
  await cluster.client.text("POST", "/api/v1/namespaces/default/configmaps", {
    body: {
      metadata: { name: "kwok-provider-config" },
      data: { config: "{readNodesFrom: cluster, nodegroups: {fromNodeLabelKey: x}, partitions: [p, q]}" },
    },
  });
  const { status } = template("real");
  await world.addStranger({
    metadata: { name: "real" },
    status: { ...status, conditions: conditionsAt(Date.now(), true) },
  });
  const file = scratch()("pools.yaml");
  const flags = ["--kubeconfig", cluster.kubeconfig, "-n", world.name];
  const apply = (text) => (writeFileSync(file, text), cli(["pools", "apply", "-f", file, ...flags]));
  const list = (resource, labelSelector = "kwok.x-k8s.io/controller") =>
    listAll<any>(cluster.client, `/api/v1/${resource}`, { labelSelector });
  const pods = async () => {
    const counts = {};
    for (const { metadata, spec } of await list("pods")) {
      const key = `${metadata.labels["kwok-grpc-provider/pool-kind"]} ${spec.containers[0].image} on ${spec.nodeName?.split("-")[0]}`;
      counts[key] = (counts[key] ?? 0) + 1;
    }
    return counts;
  };
  const volumes = async () =>
    (await list("persistentvolumes")).map(
      ({ spec, status: { phase } }) => `${spec.capacity.storage} ${phase}`,
    );

  expect(await apply(manifests)).toMatchObject({ exitCode: 0, stderr: onlyTheCluster });
  await expect.poll(pods).toEqual({
    "DeploymentPool first on fleet": 6,
    "PodPool first on fleet": 3,
    "JobPool first on fleet": 2,
    "DaemonsetPool first on fleet": 4,
    "StatefulsetPool first on fleet": 4,
  });
  expect(await volumes()).toEqual(Array(4).fill("1Gi Bound"));
  const nodes = await list("nodes");
  expect(
    nodes.map(
      ({ metadata: { labels } }) => `${labels["kubernetes.io/hostname"]} ${labels["kwok-partition"]}`,
    ),
  ).toEqual(["fleet-0 p", "fleet-1 q", "fleet-2 p", "fleet-3 q"]);
  await expect
    .poll(async () => {
      await world.rpc.call("Refresh", {});
      return (await world.rpc.call("NodeGroupForNode", { node: { name: "fleet-0" } })).nodeGroup;
    })
    .toMatchObject({ id: "NodePool/fleet", minSize: 4, maxSize: 4 });
  expect((await apply(manifests)).stdout.match(/0 created, 0 updated, 0 deleted/g)).toHaveLength(6);

  const broken = await apply(manifests.replace(/(podTemplate:\n.*)name: main/, "$1name: Not_Valid"));
  expect(broken).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/PodPool api: .*containers\[0\].name/),
  });
  expect(await pods()).toMatchObject({ "PodPool first on fleet": 3 });

  const edited = manifests
    .replaceAll("image: first", "image: second")
    .replace("podCount: 3", "podCount: 5")
    .replace("statefulsetCount: 2", "statefulsetCount: 1")
    .replace("1Gi", "2Gi");
  expect(await apply(edited)).toMatchObject({ exitCode: 0, stderr: onlyTheCluster });
  await expect.poll(pods).toMatchObject({
    "PodPool second on fleet": 5,
    "JobPool second on fleet": 2,
    "StatefulsetPool second on fleet": 2,
    "DeploymentPool second on fleet": expect.any(Number),
  });
  await expect.poll(volumes).toEqual(["2Gi Bound", "2Gi Bound"]);
  expect(await cliJson(["pools", "list", ...flags])).toContainEqual({
    kind: "PodPool",
    name: "api",
    namespace: world.name,
    count: 5,
  });

  expect(await cli(["pools", "delete", "api", ...flags])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("ambiguous"),
  });
  await cli(["pools", "delete", "podpool/api", ...flags]);
  expect((await cliJson(["pools", "list", ...flags])).map(({ kind }) => kind)).toEqual([
    "NodePool",
    "DeploymentPool",
    "JobPool",
    "DaemonsetPool",
    "StatefulsetPool",
  ]);

  const stranger = { metadata: { name: "api-0" }, spec: { containers: [{ name: "mine", image: "mine" }] } };
  await cluster.client.text("POST", `/api/v1/namespaces/${world.name}/pods`, { body: stranger });
  expect(await apply(edited)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Pod api-0 exists and is not this pool's"),
  });
  await cli(["pools", "delete", "-f", file, ...flags]);
  await expect.poll(async () => [await pods(), await volumes()]).toEqual([{}, []]);
  expect(
    [...(await list("pods", "")), ...(await list("nodes", ""))].map(({ metadata }) => metadata.name),
  ).toEqual(["api-0", "real"]);
});

test.each([
  ["podCount: 3", "podcont: 3", /PodPool api: spec: unknown key "podcont".*"podCount"/],
  ["podCount: 3", "podCount: -1", /spec.podCount: write a whole number/],
  ["kind: PodPool", "kind: PodsPool", /nearest is PodPool/],
  ["64Gi", "64GB", /NodePool fleet: spec.nodeTemplate: .*write 64Gi/],
])("%s written as %s is refused", (right, wrong, message) => {
  const documents = parseDocuments({ name: "f", text: manifests.replace(right, wrong) });
  expect(() => documents.map((document) => parsePool(document, "f", "default"))).toThrow(message);
});

test("a running StatefulsetPool grows, and every new claim gets its volume", async () => {
  const world = await createWorld({ kubeconfig: cluster.kubeconfig });
  await world.addStranger({
    metadata: { name: "host", labels: { "kwok.x-k8s.io/node": "fake" } },
    status: { ...template("host").status, conditions: conditionsAt(Date.now(), true) },
  });
  const document = parseDocuments({ name: "f", text: manifests }).find(
    ({ kind }: any) => kind === "StatefulsetPool",
  );
  const pool: any = parsePool(document, "f", world.name);
  const phases = async () =>
    (await listAll<any>(cluster.client, `/api/v1/namespaces/${world.name}/persistentvolumeclaims`)).map(
      ({ status }) => status.phase,
    );
  for (const replicas of [1, 30]) {
    const spec = { ...pool.template.spec, replicas, podManagementPolicy: "Parallel" };
    await applyPool(
      createObjects(cluster.client),
      { ...pool, count: 1, template: { spec } },
      { partitions: [] },
    );
    await expect.poll(phases).toEqual(Array(replicas).fill("Bound"));
  }
});

test("a PodPool's pods share a controller and their labels, so the autoscaler simulates them as one", async () => {
  const world = await createWorld({ kubeconfig: cluster.kubeconfig });
  const document = parseDocuments({ name: "f", text: manifests }).find(({ kind }: any) => kind === "PodPool");
  await applyPool(createObjects(cluster.client), parsePool(document, "f", world.name), { partitions: [] });
  const pods = await listAll<any>(cluster.client, `/api/v1/namespaces/${world.name}/pods`);
  expect(pods[0].metadata.ownerReferences).toMatchObject([{ controller: true }]);
  expect([
    pods.length,
    new Set(pods.map(({ metadata }) => JSON.stringify([metadata.ownerReferences, metadata.labels]))).size,
  ]).toEqual([3, 1]);
});
