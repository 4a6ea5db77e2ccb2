import { readFileSync } from "node:fs";
import { execa } from "execa";
import { test } from "vitest";
import { listAll } from "../../src/kube/list.js";
import { createObjects } from "../../src/kube/objects.js";
import { parsePool, poolApiVersion } from "../../src/testbed/input/workload/pool.js";
import { applyPool } from "../../src/testbed/run/workloads/converge.js";
import { deployment, template, yamlOf } from "../support/builders.js";
import { cli, scratch } from "../support/cli.js";
import { csiNodeFaults, csiNodesPath } from "../support/csi-nodes.js";
import { needAutoscaler, startRealLab } from "../support/lab.js";

const flag = "enable-csi-node-aware-scheduling";

async function needFlag(context) {
  needAutoscaler(context);
  const { all } = await execa(process.env.CLUSTER_AUTOSCALER ?? "", ["--help"], { all: true, reject: false });
  context.skip(!all.includes(flag), "needs autoscaler 1.35 or later");
}

const nodePool = {
  apiVersion: poolApiVersion,
  kind: "NodePool",
  metadata: { name: "fixed" },
  spec: { nodeCount: 3, nodeTemplate: template("fixed") },
};
const plainNode = {
  apiVersion: "v1",
  kind: "Node",
  metadata: { name: "plain" },
  spec: { unschedulable: true },
};

test("with CSI-aware scheduling, a lab scales from zero, up again and down, and no loop fails", async (context) => {
  await needFlag(context);
  const { expect } = context;
  const lab = await startRealLab(context, { templates: [template("web")], flags: [`--${flag}`] });
  async function scaleTo(replicas) {
    await lab.deploy(deployment("app", replicas));
    await lab.running("app", replicas);
    await lab.until(lab.sizes).toEqual({ web: replicas });
    await lab.until(() => csiNodeFaults(lab.client)).toEqual([]);
  }
  await scaleTo(2);
  await applyPool(createObjects(lab.client), parsePool(nodePool, "test", "default"), { partitions: ["a"] });
  for (const replicas of [100, 0]) await scaleTo(replicas);
  const metrics = await (await fetch(`http://${lab.info.autoscalerAddress}/metrics`)).text();
  expect(metrics).toContain("cluster_autoscaler_scaled_down_nodes_total");
  expect(metrics).not.toMatch(/^cluster_autoscaler_errors_total\S* [1-9]/m);

  // A node that the user makes with kubectl must not stop it either.
  await lab.client.text("POST", "/api/v1/nodes", { body: plainNode });
  await scaleTo(1);

  // A lab of an earlier release resumes with nodes that have no CSINode.
  await lab.without("provider", () => lab.client.text("DELETE", csiNodesPath).then(() => {}));
  await scaleTo(3);
  expect(await listAll(lab.client, csiNodesPath)).toHaveLength(7);
});

test.for<[string, object[]]>([
  ["alone", []],
  ["beside a NodePool and a plain Node", [{ apply: nodePool }, { apply: plainNode }]],
])("with CSI-aware scheduling, a scenario's second scale-up comes too, %s", async ([, first], context) => {
  await needFlag(context);
  const steps = [
    ...first,
    { pods: { name: "web", count: 2, cpu: 3, nodeSelector: { "kwok-nodegroup": "general" } } },
    { sleep: "2m" },
    { scale: { workload: "web", to: 6 } },
    { sleep: "3m" },
  ];
  const scenario = { autoscaler: { flags: { [flag]: true } }, steps, thresholds: { cost: { max: 10 } } };
  const file = scratch({ "s.yaml": yamlOf(scenario) });
  const env = { CLUSTER_AUTOSCALER: process.env.CLUSTER_AUTOSCALER };
  const { exitCode, stderr } = await cli(["run", file("s.yaml"), "--strict", "--out", file("out")], { env });
  context.expect(exitCode, stderr).toBe(0);
  context
    .expect(JSON.parse(readFileSync(file("out/result.json"), "utf8")).figures)
    .toMatchObject({ pods: 6, podsNeverBound: 0 });
});
