import { test } from "vitest";
import { createObjects } from "../../src/kube/objects.js";
import { listAndWatch } from "../../src/kube/watch.js";
import { parsePool, poolApiVersion } from "../../src/testbed/input/workload/pool.js";
import { applyPool } from "../../src/testbed/run/workloads/converge.js";
import { deployment, template } from "../support/builders.js";
import { startRealLab } from "../support/lab.js";

test("a NodePool's idle nodes are left alone, cost three calls each, and count towards the cluster's limits", async (context) => {
  const { expect } = context;
  const lab = await startRealLab(context, {
    templates: [template("web")],
    flags: ["--enforce-node-group-min-size", "--cores-total=0:168", "--max-node-provision-time=10s"],
  });
  const marked = new Set();
  const watching = new AbortController();
  context.onTestFinished(() => watching.abort());
  await listAndWatch<any>(lab.client, {
    path: "/api/v1/nodes",
    query: { labelSelector: "kwok.x-k8s.io/controller=fixed" },
    signal: watching.signal,
    upsert: ({ spec }) => spec.taints.forEach(({ key }) => /Autoscaler/.test(key) && marked.add(key)),
    remove() {},
    listed() {},
  });
  async function resize(nodeCount) {
    const nodeTemplate = { status: { allocatable: { cpu: 4, memory: "16Gi", pods: 110 } } };
    const pool = { apiVersion: poolApiVersion, kind: "NodePool", metadata: { name: "fixed" } };
    const parsed = parsePool({ ...pool, spec: { nodeCount, nodeTemplate } }, "test", "default");
    await applyPool(createObjects(lab.client), parsed, { partitions: ["a"] });
  }
  async function calls() {
    const counts = [...(await lab.providerMetrics()).matchAll(/calls_total\{method="(\w+)".*\} (\d+)/g)];
    const sum = (pattern) => counts.reduce((total, [, name, n]) => total + (pattern.test(name) ? +n : 0), 0);
    return { loops: sum(/Refresh/), perNode: sum(/ForNode|GetOptions/) };
  }
  async function afterLoops(count) {
    const before = await calls();
    await lab.until(async () => (await calls()).loops).toBeGreaterThanOrEqual(before.loops + count);
    return calls();
  }

  for (const size of [10, 60, 40]) {
    await resize(size);
    await afterLoops(2);
  }
  // Well past the unneeded time and the provision time.
  const [first, last] = [await afterLoops(3), await afterLoops(12)];
  expect((last.perNode - first.perNode) / (last.loops - first.loops) / 40).toBeLessThan(3.6);

  // The pool holds 160 of the 168 cores.
  await lab.deploy(deployment("web", 5));
  await lab.running("web", 2);
  await afterLoops(3);
  expect(await lab.sizes()).toEqual({ web: 2 });
  expect([(await lab.nodes()).length, [...marked]]).toEqual([42, []]);
  expect(await lab.providerMetrics()).not.toMatch(/grpc_calls_total.*code="(?!OK)/);
});
