import { test } from "vitest";
import { deployment, template } from "../support/builders.js";
import { startRealLab } from "../support/lab.js";

test("pods scale groups from zero and run, a GPU pod picks the GPU group, and all scales back", async (context) => {
  const { expect } = context;
  const gpu = {
    labels: { accelerator: "l4" },
    resources: { "nvidia.com/gpu": "1" },
    taints: [{ key: "nvidia.com/gpu", effect: "NoSchedule" }],
  };
  const config = { nodes: { gpuConfig: { gpuLabelKey: "accelerator", availableGPUTypes: ["l4"] } } };
  const lab = await startRealLab(context, { templates: [template("web"), template("gpu", gpu)], config });
  const workloads = (scale) => [
    deployment("apart", 5 * scale, { requests: { cpu: "100m" }, alone: true }),
    deployment("train", scale, {
      requests: { "nvidia.com/gpu": "1" },
      tolerations: [{ operator: "Exists" }],
    }),
  ];
  await Promise.all(workloads(1).map(lab.deploy));
  await lab.running("apart", 5);
  await lab.running("train", 1);
  await lab.until(lab.sizes).toEqual({ web: 5, gpu: 1 });
  expect(new Set((await lab.pods("apart")).map(({ spec }) => spec.nodeName)).size).toBe(5);

  await Promise.all(workloads(0).map(lab.deploy));
  await lab.until(lab.sizes).toEqual({ web: 0, gpu: 0 });
  expect(await lab.nodes()).toEqual([]);

  const metrics = await lab.providerMetrics();
  const sum = (series) =>
    [...metrics.matchAll(series)].reduce((total, [, count]) => total + Number(count), 0);
  const perNode = sum(
    /_grpc_calls_total\{method="NodeGroup(?:ForNode|GetOptions|TargetSize|TemplateNodeInfo)".*\} (\d+)/g,
  );
  expect(sum(/_grpc_shortcut_calls_total (\d+)/g) / perNode).toBeGreaterThan(0.8);
});

test(
  "1,000 one-per-node pods run and scale back with the default grpc_timeout",
  { timeout: 600_000 },
  async (context) => {
    const lab = await startRealLab(context, { templates: [template("web", { max: 1000 })] });
    await lab.deploy(deployment("many", 1000, { alone: true }));
    await lab.running("many", 1000);
    context.expect(await lab.sizes()).toEqual({ web: 1000 });
    await lab.deploy(deployment("many", 0, { alone: true }));
    await context.expect.poll(lab.sizes, { timeout: 400_000, interval: 2000 }).toEqual({ web: 0 });
    context.expect(await lab.nodes()).toEqual([]);
    context.expect(await lab.providerMetrics()).not.toMatch(/grpc_calls_total.*code="(?!OK)/);
  },
);
