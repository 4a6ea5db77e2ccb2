import { readFileSync } from "node:fs";
import { execa } from "execa";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { lastKnownPatch } from "../../src/autoscaler/releases.js";
import { parseDocuments } from "../../src/base/yaml.js";
import { createProviderClient, scaleGroup } from "../../src/cloud/grpc/client.js";
import { listOwnedNodes } from "../../src/cloud/state/cleanup.js";
import { apply } from "../../src/kube/apply.js";
import { mergePatch } from "../../src/kube/client.js";
import { listAll } from "../../src/kube/list.js";
import { isReady } from "../../src/kube/node.js";
import { findKwok } from "../../src/testbed/run/install/kwok.js";
import { createAuthority } from "../../src/testbed/run/lab/certificates.js";
import { freePort } from "../../src/testbed/run/lab/ports.js";
import { csiNode, deployment, resourceSlice, template } from "../support/builders.js";
import { cli, cliJson } from "../support/cli.js";
import { startCluster } from "../support/cluster.js";
import { csiNodeFaults } from "../support/csi-nodes.js";
import { createSite, needHelm, release, render } from "../support/helm.js";
import { impatient, needAutoscaler, needKwok } from "../support/lab.js";

let cluster;
beforeEach(needHelm);
afterAll(() => cluster.stop());
beforeAll(async () => {
  cluster = await startCluster({
    hasKwok: true,
    args: { "controller-manager": ["--node-monitor-grace-period=10s", "--node-monitor-period=1s"] },
  });
  // The operators are not installed, so these accept any fields.
  for (const [group, kind] of [
    ["cert-manager.io", "Issuer"],
    ["cert-manager.io", "Certificate"],
    ["monitoring.coreos.com", "ServiceMonitor"],
  ]) {
    const plural = `${kind.toLowerCase()}s`;
    const versions = [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ];
    const body = {
      metadata: { name: `${plural}.${group}` },
      spec: { group, scope: "Namespaced", names: { kind, plural }, versions },
    };
    await cluster.client.text("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", { body });
  }
});

const nodesOf = (site) => listOwnedNodes(cluster.client, site.owner);
const pool = { nodegroups: { fromNodeLabelKey: "pool" } };

function connect(address, tls) {
  const client = createProviderClient({ address, tls });
  onTestFinished(() => client.close());
  return client;
}

function background(file, args) {
  const child = execa(file, args, { reject: false, all: true });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });
}

async function startChartKwok(site) {
  const { items } = await site.get("deployments", { labelSelector: "app.kubernetes.io/component=kwok" });
  for (const { spec } of items) background(findKwok(), await site.launch(spec.template));
  return items.length;
}

test.each([
  ["the defaults", {}],
  [
    "cert-manager and monitoring",
    { tls: { mode: "cert-manager" }, serviceMonitor: { enabled: true }, dashboard: { enabled: true } },
  ],
  [
    "existing Secrets and ConfigMaps",
    {
      tls: { mode: "existing", existing: { serverSecret: "s", clientSecret: "c" } },
      existingConfigMaps: { config: "mine" },
    },
  ],
  [
    "plaintext, a NetworkPolicy, kwok and pools",
    {
      tls: { mode: "off" },
      networkPolicy: { enabled: true },
      kwok: { enabled: true },
      pools: { enabled: true },
      config: { partitions: ["a", "Zone_B"] },
    },
  ],
])("with %s the chart installs, and its pods pass the restricted level", async (_, values) => {
  const site = await createSite(cluster);
  const { stdout: notes } = await site.install(values);
  const { minor } = await cluster.client.json("GET", "/version");
  expect(notes).toContain(`--set image.tag=v${lastKnownPatch(`1.${minor}`)}`);
  for (const { spec } of (await render(values)).filter((object) => object.spec?.template)) {
    const body = { ...spec.template, metadata: { generateName: "probe-" } };
    await cluster.client.text("POST", site.pathOf("pods"), {
      body,
      query: { dryRun: "All", fieldValidation: "Strict" },
    });
  }
  await site.helm(["uninstall", release, "--no-hooks"]);
});

test("the rendered provider scales over mutual TLS, keeps its certificates on upgrade, and is cleaned up on uninstall", async () => {
  const site = await createSite(cluster);
  const values = {
    registerReady: true,
    tolerations: [{ operator: "Exists" }],
    config: { ...pool, simulation: { defaults: { readyDelay: "100ms" } } },
    templates: [template("web", { min: 2 })],
  };
  await site.install(values);
  const tls = await site.clientTls();
  const provider = await site.serve();
  const client = connect(provider.address, tls);
  for (const size of [6, 2]) {
    await scaleGroup(client, "web", size);
    await expect.poll(async () => (await nodesOf(site)).filter(isReady).length).toBe(size);
  }

  const other = await (await createAuthority("other")).issue("intruder");
  for (const identity of [
    { cert: undefined, key: undefined },
    { cert: Buffer.from(other.cert), key: Buffer.from(other.key) },
  ]) {
    await expect(connect(provider.address, { ...tls, ...identity }).call("NodeGroups")).rejects.toMatchObject(
      { code: 14 },
    );
  }

  await site.install({ ...values, templates: [template("web", { min: 3 })] });
  expect(await site.clientTls()).toEqual(tls);
  await expect.poll(() => nodesOf(site)).toHaveLength(3);
  await expect
    .poll(async () => (await site.get("events")).items.map(({ reason }) => reason))
    .toContain("ConfigApplied");
  const { findings } = await cliJson(["doctor", "--kubeconfig", cluster.kubeconfig, "-n", site.namespace]);
  expect(findings.map(({ check }) => check)).toEqual(["provider-not-running", "no-autoscaler", "no-kwok"]);

  // The finalizer stands for a provider that takes a moment to stop.
  const podsOf = async (component) =>
    (await site.get("pods", { labelSelector: `app.kubernetes.io/component=${component}` })).items;
  const patch = (pod, body, subresource = "") =>
    cluster.client.text("PATCH", site.pathOf(`pods/${pod.metadata.name}${subresource}`), {
      body,
      contentType: mergePatch,
    });
  const [pod] = await podsOf("provider");
  expect(pod.spec.nodeName).toBeUndefined();
  await patch(pod, { metadata: { finalizers: ["test/running"] } });
  const faults = () => csiNodeFaults(cluster.client, `kwok-grpc-provider/owner=${site.owner}`);
  await expect.poll(faults).toEqual([]);
  // As a kill before the creation of its Node would leave it.
  const labels = { "kwok-grpc-provider/owner": site.owner, "kwok-grpc-provider/unattached": site.owner };
  await cluster.client.text("POST", "/apis/storage.k8s.io/v1/csinodes", {
    body: { metadata: { name: "stray", labels }, spec: { drivers: [] } },
  });
  const uninstall = site.helm(["uninstall", release]);
  await expect.poll(() => podsOf("cleanup")).toHaveLength(1);
  const [job] = await podsOf("cleanup");
  const cleanup = cli(await site.launch(job));
  await expect.poll(async () => (await podsOf("provider"))[0].metadata.deletionTimestamp).toBeDefined();
  expect(await nodesOf(site)).toHaveLength(3);
  await provider.kill("SIGTERM");
  await patch(pod, { metadata: { finalizers: null } });
  expect(await cleanup).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/^cluster: .*$/) });
  await patch(job, { status: { phase: "Succeeded" } }, "/status");
  await uninstall;
  await expect.poll(faults).toEqual([]);
  expect(await nodesOf(site)).toEqual([]);
  expect((await site.get("configmaps")).items.map(({ metadata }) => metadata.name)).toEqual([
    "kube-root-ca.crt",
  ]);
});

test("two of the chart's kwok controllers keep both partitions' nodes Ready", async (context) => {
  needKwok(context);
  const site = await createSite(cluster);
  await site.install({
    kwok: { enabled: true, leaseSeconds: 8 },
    config: { ...pool, partitions: ["a", "b"] },
    templates: [template("web", { desired: 20 })],
  });
  await site.serve();
  expect(await startChartKwok(site)).toBe(2);
  const readySince = async () =>
    (await nodesOf(site))
      .filter(isReady)
      .map(({ status }) => status?.conditions?.find(({ type }) => type === "Ready")?.lastTransitionTime);
  await expect.poll(readySince).toHaveLength(20);
  const before = await readySince();
  // Longer than the grace period after which a node without a live lease is marked.
  await new Promise((resolve) => setTimeout(resolve, 15_000));
  expect(await readySince()).toEqual(before);
  const leases = await listAll<any>(
    cluster.client,
    "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases",
  );
  expect(new Set(leases.map(({ spec }) => spec.holderIdentity)).size).toBe(2);
  await cli(["cleanup", "--kubeconfig", cluster.kubeconfig, "-n", site.namespace, "--name", site.owner]);
});

test("under the chart, a pod takes its time to start, and the provider may drain its node", async (context) => {
  needKwok(context);
  const site = await createSite(cluster);
  const values = (simulation) => ({
    kwok: { enabled: true },
    config: { ...pool, simulation },
    templates: [template("web", { desired: 1 })],
  });
  const interruption = (meanLifetime) => ({
    defaults: { interruption: { meanLifetime, notice: "1h", drain: true } },
  });
  await site.install(values(interruption("100000h")));
  await site.serve();
  await startChartKwok(site);
  await expect.poll(async () => (await nodesOf(site)).filter(isReady)).toHaveLength(1);
  const [{ metadata: node }] = await nodesOf(site);
  const pods = "/api/v1/namespaces/default/pods";
  for (const [name, time] of [
    ["slow", "1h"],
    ["quick", "1s"],
  ]) {
    const metadata = {
      name,
      labels: { timed: "yes" },
      annotations: { "kwok-grpc-provider/starts-in": time },
    };
    const spec = { nodeName: node.name, containers: [{ name: "main", image: "pause" }] };
    await cluster.client.json("POST", pods, { body: { metadata, spec } });
  }
  const phases = async () =>
    (await listAll<any>(cluster.client, pods, { labelSelector: "timed" })).map(({ status }) => status.phase);
  await expect.poll(phases).toEqual(["Running", "Pending"]);
  const { items } = await site.get("configmaps");
  const config = items.find(({ data }) => data?.config);
  await cluster.client.json(
    "PUT",
    `/api/v1/namespaces/${site.namespace}/configmaps/${config.metadata.name}`,
    {
      body: { ...config, data: { config: config.data.config.replace("100000h", "1ms") } },
    },
  );
  await expect.poll(phases).toEqual([]);
  expect(await nodesOf(site)).toMatchObject([
    { metadata: { name: node.name }, spec: { unschedulable: true } },
  ]);
  await cli(["cleanup", "--kubeconfig", cluster.kubeconfig, "-n", site.namespace, "--name", site.owner]);
});

test("the upstream chart, installed as our notes say, gives an autoscaler that scales over mutual TLS", async (context) => {
  needAutoscaler(context);
  context.skip(
    !process.env.AUTOSCALER_CHART,
    "AUTOSCALER_CHART is not set to the upstream chart's directory",
  );
  const site = await createSite(cluster);
  const { stdout: notes } = await site.install({ kwok: { enabled: true } });
  const provider = await site.serve();
  await startChartKwok(site);
  const settings = [...notes.matchAll(/(-f|--set) '?([^\s']+)/g)].flatMap(([, flag, value]) => [flag, value]);
  await site.helm(["install", "autoscaler", process.env.AUTOSCALER_CHART, ...settings]);
  const { spec } = await site.get("deployments/autoscaler-externalgrpc-cluster-autoscaler");
  await expect
    .poll(
      async () =>
        (await site.get("pods", { labelSelector: "app.kubernetes.io/name=externalgrpc-cluster-autoscaler" }))
          .items,
    )
    .toHaveLength(1);
  const args = await site.launch(spec.template, (text) =>
    text.replace(/\S+\.svc:8086/, provider.address.replace("127.0.0.1", "localhost")),
  );
  background(process.env.CLUSTER_AUTOSCALER, [
    ...args,
    ...impatient,
    `--address=127.0.0.1:${await freePort()}`,
  ]);

  for (const replicas of [3, 0]) {
    await apply(
      cluster.client,
      "/apis/apps/v1/namespaces/default/deployments/app",
      deployment("app", replicas),
    );
    await expect
      .poll(async () => (await nodesOf(site)).filter(isReady).length, { timeout: 80_000 })
      .toBe(replicas);
  }
});

test("the chart grants the right for devices only when its templates use them, and its rights are enough", async () => {
  expect(JSON.stringify(await render())).not.toMatch(/resourceslices/);
  const site = await createSite(cluster);
  await site.install({
    config: pool,
    templates: [template("web", { min: 1 }), resourceSlice("web", "d0"), csiNode("web", 2)],
  });
  await site.serve();
  const owned = (path) =>
    listAll<any>(cluster.client, path, { labelSelector: `kwok-grpc-provider/owner=${site.owner}` });
  await expect.poll(() => owned("/apis/resource.k8s.io/v1/resourceslices")).toHaveLength(1);
  await expect
    .poll(() => owned("/apis/storage.k8s.io/v1/csinodes"))
    .toMatchObject([{ metadata: { ownerReferences: [{ kind: "Node" }] } }]);
});

test("the chart's pools server works with its own account", async () => {
  const site = await createSite(cluster);
  await site.install({ pools: { enabled: true } });
  const args = await site.launch((await site.get(`deployments/${release}-pools`)).spec.template);
  background(process.execPath, ["dist/cli/main.js", ...args]);
  const pools = "/apis/kwok.sigs.run-ai.com/v1beta1/nodepools";
  const body = {
    apiVersion: "kwok.sigs.run-ai.com/v1beta1",
    kind: "NodePool",
    metadata: { name: "fixed" },
    spec: { nodeCount: 2, nodeTemplate: template("fixed") },
  };
  await expect.poll(() => cluster.client.json("POST", pools, { body })).toBeDefined();
  await expect
    .poll(() => cluster.client.json("GET", `${pools}/fixed`))
    .toMatchObject({ status: { members: 2 } });
  expect(await csiNodeFaults(cluster.client, "kwok.x-k8s.io/controller=fixed")).toEqual([]);
  await cluster.client.text("DELETE", `${pools}/fixed`);
  await expect
    .poll(() => listAll(cluster.client, "/api/v1/nodes", { labelSelector: "kwok.x-k8s.io/controller=fixed" }))
    .toEqual([]);
});

test("the plain manifests apply", async () => {
  const objects: any[] = parseDocuments({
    name: "manifests",
    text: readFileSync("deploy/manifests/plaintext.yaml", "utf8"),
  });
  for (const object of objects) {
    const { apiVersion, kind, metadata } = object;
    const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
    const resource = `${kind.toLowerCase().replace(/y$/, "ie")}s`;
    await apply(
      cluster.client,
      `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${scope}/${resource}/${metadata.name}`,
      object,
    );
  }
  await expect.poll(() => listAll(cluster.client, "/api/v1/namespaces/kwok-autoscaler/pods")).toHaveLength(1);
});
