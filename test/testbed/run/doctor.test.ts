import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { newHolder } from "../../../src/cloud/state/holder.js";
import { stateRef } from "../../../src/cloud/state/store.js";
import { configMapPath } from "../../../src/kube/config-maps.js";
import { mergePatch } from "../../../src/kube/client.js";
import { diagnose } from "../../../src/testbed/run/doctor/diagnose.js";
import { deployment, resourceSlice, settings, template, yamlOf } from "../../support/builders.js";
import { cli, scratch } from "../../support/cli.js";
import { startCluster } from "../../support/cluster.js";
import { createWorld } from "../../support/world.js";

let cluster;
beforeAll(async () => {
  // Without the Deployment controller, a test can say which Deployments are ready.
  cluster = await startCluster({ args: { "controller-manager": ["--controllers=-deployment"] } });
});
afterAll(() => cluster.stop());

async function create(collection, body) {
  await cluster.client.text("POST", collection, { body });
  const path = `${collection}/${body.metadata.name}`;
  const remove = () => cluster.client.text("DELETE", path).catch(() => {});
  onTestFinished(remove);
  return { path, remove };
}

async function run(world, name, image, args: string[] = []) {
  const created = await create(
    `/apis/apps/v1/namespaces/${world.name}/deployments`,
    deployment(name, 1, { containers: [{ name, image, args }] }),
  );
  await cluster.client.text("PATCH", `${created.path}/status`, {
    body: { status: { replicas: 1, readyReplicas: 1 } },
    contentType: mergePatch,
  });
  return created;
}

/** A set-up in which doctor finds nothing, for each test to break in one way. */
async function healthy() {
  const world = await createWorld({
    kubeconfig: cluster.kubeconfig,
    templates: [template("web"), template("gpu", { taints: [{ key: "gpu", effect: "NoSchedule" }] })],
  });
  await world.start();
  await world.rpc.call("Refresh");
  const { minor } = await cluster.client.json("GET", "/version");
  const kwok = await run(world, "kwok", "example/kwok:v0.7.0");
  const autoscaler = await run(world, "autoscaler", `example/cluster-autoscaler:v1.${minor}.0`, [
    "--cloud-provider=externalgrpc",
    `--namespace=${world.name}`,
  ]);
  const findings = async (options = {}) =>
    (await diagnose(cluster.client, { name: world.name, namespace: world.name, files: [], ...options }))
      .findings;
  await expect.poll(findings).toEqual([]);
  const pod = (name, spec) =>
    create(`/api/v1/namespaces/${world.name}/pods`, {
      ...deployment(name, 1, spec).spec.template,
      metadata: { name },
    });
  return { world, kwok, autoscaler, findings, pod, minor };
}

const lease = (name) => ({
  metadata: { name },
  spec: { leaseDurationSeconds: 600, renewTime: new Date().toISOString().replace("Z", "000Z") },
});

test.each<any>([
  [
    "missing-configmap",
    /kwok-provider-templates does not exist. Create it/,
    ({ world }) =>
      world.kube.text("DELETE", `/api/v1/namespaces/${world.name}/configmaps/kwok-provider-templates`),
  ],
  [
    "no-groups",
    /label "pools".*label "pool"/,
    ({ world }) => world.setConfig({ nodegroups: { fromNodeLabelKey: "pools" } }),
  ],
  [
    "invalid-config",
    /capacity/,
    ({ world }) => world.setConfig({ simulation: { defaults: { capacity: -1 } } }),
  ],
  ["no-kwok", /kwok-values.yaml/, ({ kwok }) => kwok.remove()],
  [
    "unserved-partition",
    /kwok-partition=b/,
    async ({ world, kwok }) => {
      await kwok.remove();
      await run(world, "kwok-a", "example/kwok", ["--manage-nodes-with-label-selector", "kwok-partition=a"]);
      await world.setConfig({ partitions: ["a", "b"] });
    },
  ],
  [
    "kwok-misses-late-nodes",
    /label-selector/,
    ({ world }) => world.setConfig({ simulation: { defaults: { readyDelay: "1s" } } }),
  ],
  ["no-autoscaler", /since it started.*ignores cloudConfigPath/, ({ world }) => world.restart()],
  [
    "second-autoscaler",
    /2 autoscalers.*\/other/,
    ({ world, minor }) => run(world, "other", `example/cluster-autoscaler:v1.${minor}.1`),
  ],
  [
    "second-autoscaler",
    /Lease kube-system/,
    () => create("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases", lease("cluster-autoscaler")),
  ],
  [
    "version-skew",
    /is autoscaler 1.20.3.*--set image.tag=v1.\d+.[1-9]/,
    async ({ world, autoscaler }) => {
      await autoscaler.remove();
      await run(world, "old", "example/cluster-autoscaler:v1.20.3");
    },
  ],
  [
    "dra-from-zero",
    /"web" has DRA devices but no node.*cannot carry ResourceSlices/,
    ({ world }) => world.setTemplates([template("web"), resourceSlice("web", "d0")]),
  ],
  [
    "corrupt-state",
    /ConfigMap \w+\/kwok-grpc-provider-state-\w+, key "status".*kubectl delete/,
    async ({ world }) => {
      await world.provider.stop();
      await world.writeConfigMap(`kwok-grpc-provider-state-${world.name}`, { status: "{" });
    },
  ],
  ["provider-not-running", /has stopped/, ({ world }) => world.provider.stop()],
  [
    "second-provider",
    /namespaces default and/,
    ({ world }) =>
      create("/api/v1/namespaces/default/configmaps", {
        metadata: {
          name: `kwok-grpc-provider-state-${world.name}`,
          labels: { "kwok-grpc-provider/owner": world.name },
        },
      }),
  ],
  [
    "provider-not-running",
    /has stopped/,
    async ({ world }) => {
      await world.provider.stop();
      const holder = { ...(await newHolder()), process: { pid: process.pid, startedAt: "another time" } };
      await cluster.client.text("PATCH", configMapPath(stateRef(world.name, world.name)), {
        body: { data: { holder: JSON.stringify(holder) } },
        contentType: mergePatch,
      });
    },
  ],
  [
    "other-config",
    /Pass the -f/,
    async ({ world, pod }) => {
      await world.provider.stop();
      const file = scratch({ "groups.yaml": yamlOf(settings(), template("ci")) });
      await world.start({ files: [file("groups.yaml")] });
      await world.rpc.call("Refresh");
      await pod("for-ci", { nodeSelector: { pool: "ci" } });
      const ask = { name: world.name, namespace: world.name, files: [file("groups.yaml")] };
      await expect.poll(async () => (await diagnose(cluster.client, ask)).findings).toEqual([]);
      expect((await cli(["explain", ...world.flags])).stderr).toContain("Pass the -f");
    },
  ],
  [
    "other-config",
    /refused the latest edit/,
    async ({ world, findings }) => {
      await world.restart({ maxNodes: 5 });
      await world.rpc.call("Refresh");
      // The provider writes its status a moment after the call.
      await expect.poll(findings).toEqual([]);
      await world.setTemplates([template("web", { min: 9 })]);
    },
  ],
  ["missing-toleration", /\/plain[^]*key: kwok-provider/, ({ pod }) => pod("plain", { tolerations: [] })],
  [
    "fits-no-group",
    /\/huge[^]*web: too little cpu.*; in gpu: taint gpu/,
    ({ pod }) => pod("huge", { requests: { cpu: "64" } }),
  ],
  ["fits-no-group", /web: no label disk=ssd/, ({ pod }) => pod("picky", { nodeSelector: { disk: "ssd" } })],
])("doctor finds %s (%s)", async (check, text, provoke) => {
  const setup = await healthy();
  await provoke(setup);
  const findings = await setup.findings();
  expect(findings.map((finding) => finding.check)).toEqual([check]);
  expect(`${findings[0].problem} ${findings[0].fix}`).toMatch(text);
});

test("doctor finds missing rights of the provider Deployment's service account, and exits with 1", async () => {
  const { world } = await healthy();
  await run(world, "provider", "kwok-grpc-provider:1", ["serve", `--name=${world.name}`]);
  const { exitCode, stdout } = await cli(["doctor", "--kubeconfig", cluster.kubeconfig]);
  expect(stdout).toMatch(
    /1 to fix[^]*\[missing-rbac\] system:serviceaccount:\w+:default may not: .*create nodes.*create csinodes.*aborts every loop.*\n {2}Fix: Grant/,
  );
  expect(exitCode).toBe(1);
});

test("a pod that fits, and a kwok known only by its leases, are no problem", async () => {
  const { world, kwok, pod, findings } = await healthy();
  await pod("fine", { nodeSelector: { pool: "web" } });
  await kwok.remove();
  await world.increase("web", 1);
  const [node] = await world.settled("web", 1);
  await create("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases", lease(node.metadata.name));
  expect(await findings()).toEqual([]);
  expect(await findings({ name: "other" })).toContainEqual(
    expect.objectContaining({
      check: "provider-not-running",
      fix: expect.stringContaining(`another provider of this namespace: --name ${world.name}.`),
    }),
  );
});

test("a kwokctl cluster, and a DaemonSet's pod that has only just been made, are no problem", async () => {
  const { world, kwok } = await healthy();
  await kwok.remove();
  const { spec } = deployment("agent", 1, { nodeSelector: { disk: "ssd" } }).spec.template;
  const ownerReferences = [{ apiVersion: "example.com/v1", kind: "DaemonSet", name: "agent", uid: "1" }];
  await create(`/api/v1/namespaces/${world.name}/pods`, {
    metadata: { name: "agent", ownerReferences },
    spec,
  });
  const client = { ...cluster.client, context: "kwok-kwok" };
  expect((await diagnose(client, { name: world.name, namespace: world.name, files: [] })).findings).toEqual(
    [],
  );
});

test("doctor names an option that the installed autoscaler ignores", async () => {
  const { world, autoscaler, findings } = await healthy();
  await world.setConfig({ simulation: { defaults: { autoscalingOptions: { zeroOrMaxNodeScaling: true } } } });
  expect(await findings()).toEqual([]);
  await autoscaler.remove();
  await run(world, "old", "example/cluster-autoscaler:v1.32.7");
  expect(await findings()).toContainEqual(
    expect.objectContaining({
      check: "ignored-option",
      problem: expect.stringMatching(/zeroOrMaxNodeScaling is ignored.*1.32.7/),
    }),
  );
});

test("doctor names nodes without a CSINode, if the autoscaler needs one", async () => {
  const { world, autoscaler, findings } = await healthy();
  const ofCsiNodes = async () =>
    (await findings()).filter(({ problem }) => problem.includes("CSINode")).map(Object.values);
  await world.addStranger({ metadata: { name: "stranger" } });
  await autoscaler.remove();
  for (const [version, flags, isNeeded] of [
    ["v1.36.1", [], false],
    ["v1.36.1", ["--enable-csi-node-aware-scheduling"], true],
    ["v1.37.0", [], true],
    ["v1.37.0", ["--enable-csi-node-aware-scheduling=false"], false],
    ["latest", [], true],
  ] as const) {
    const image = `example/cluster-autoscaler:${version}`;
    const { remove } = await run(world, "next", image, ["--cloud-provider=externalgrpc", ...flags]);
    const finding = [
      "missing-csi-node",
      expect.stringMatching(/not the provider's: stranger; .*aborts every loop/),
      expect.stringContaining("--csi-nodes-for-all"),
    ];
    expect(await ofCsiNodes(), `${version} ${flags.join()}`).toEqual(isNeeded ? [finding] : []);
    await remove();
  }

  await run(world, "next", "example/cluster-autoscaler:v1.36.1", [
    "--cloud-provider=externalgrpc",
    "--enable-csi-node-aware-scheduling",
  ]);
  await world.edit(() => world.setConfig({ nodes: { skipCSINode: true } }));
  await expect
    .poll(ofCsiNodes)
    .toEqual([["ignored-option", expect.stringContaining("remove nodes.skipCSINode"), expect.any(String)]]);
  await world.increase("web", 1);
  const [{ metadata }] = await world.settled("web", 1);
  await world.provider.stop();
  await world.setConfig({});
  expect((await ofCsiNodes())[0][1]).toContain(`for the provider's nodes: ${metadata.name};`);
});
