import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { yamlOf } from "../../support/builders.js";
import { run, withNodes } from "../../support/runs.js";

const packing = { name: "NodeResourcesFit", args: { scoringStrategy: { type: "MostAllocated" } } };
const configOf = (pluginConfig) => (file) =>
  writeFileSync(
    file("scheduler.yaml"),
    yamlOf({
      apiVersion: "kubescheduler.config.k8s.io/v1",
      kind: "KubeSchedulerConfiguration",
      clientConnection: { kubeconfig: "/etc/kubernetes/scheduler.conf" },
      profiles: [{ pluginConfig }],
    }),
  );

async function nodesUsed(more, ...flags) {
  const steps = Array.from({ length: 8 }, (_, index) => ({
    pods: { name: `app${index}`, count: 1, cpu: 1, memory: "4Gi" },
  }));
  const { child, events } = run(
    { ...withNodes(8), steps: [...steps, { wait: { boundPods: 8 } }], ...more },
    ...flags,
  );
  expect(await child).toMatchObject({ exitCode: 0 });
  return new Set(events("pod-bound").map(({ node }) => node)).size;
}

test("MostAllocated packs pods on fewer nodes than the default", async () => {
  expect([await nodesUsed({}), await nodesUsed({}, "--set", "scheduler.scoring=MostAllocated")]).toEqual([
    8, 2,
  ]);
});

test("a cluster's own configuration works, without its wiring", async () => {
  expect(await nodesUsed({ scheduler: { config: "scheduler.yaml" }, prepare: configOf([packing]) })).toBe(2);
});

test("a configuration that the scheduler refuses ends the run with its words", async () => {
  const prepare = configOf([{ ...packing, args: { scoringStrategy: { type: "Tightest" } } }]);
  const { child } = run({
    ...withNodes(1),
    scheduler: { config: "scheduler.yaml" },
    prepare,
    steps: [{ sleep: "1s" }],
  });
  expect(await child).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Tightest") });
});
