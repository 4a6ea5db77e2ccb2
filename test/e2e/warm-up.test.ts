import { test } from "vitest";
import { cronJob, hpa, job, onCpu, timed } from "../support/builders.js";
import { needAutoscaler } from "../support/lab.js";
import { doubtsIn, provider, run } from "../support/runs.js";

const autoscaler = ["--autoscaler", process.env.CLUSTER_AUTOSCALER];
const flags = { "scale-down-unneeded-time": "1m", "scale-down-delay-after-add": "1m" };
const load = { pods: { name: "web", count: 2, cpu: 3 } };

test("after a warm-up, only the surge is measured, and its whole cycle stands for a month", async (context) => {
  needAutoscaler(context);
  const { expect } = context;
  const steps = [load, { surge: { by: "100%", for: "2m" } }, { sleep: "5m" }];
  const { child, result } = run({ provider, autoscaler: { flags }, warmUp: "settled", steps }, ...autoscaler);
  expect(await child).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("a month") });
  const { figures, fidelity } = result();
  expect([figures.pods, figures.peakNodes, doubtsIn(fidelity)]).toEqual([2, 4, []]);
  expect(figures.settledCostPerHour).toBeCloseTo(2 * 3600);
  expect(figures.cycleCostPerHour).toBeGreaterThan(2.4 * 3600);
  expect(figures.cycleCostPerHour).toBeLessThan(3.4 * 3600);
});

test("startAt is the time at which a warm-up ends, and the autoscaler works on after it", async (context) => {
  needAutoscaler(context);
  const work = timed(job("work", {}, { requests: { cpu: "3" } }), { "runs-for": "1m" });
  const { child, result } = run(
    {
      provider,
      autoscaler: { flags },
      startAt: "01:59",
      warmUp: "settled",
      setup: [load, { apply: cronJob("0 2 * * *", work) }],
      steps: [{ sleep: "6m" }],
    },
    ...autoscaler,
  );
  context.expect(await child).toMatchObject({ exitCode: 0 });
  const { figures, fidelity } = result();
  context
    .expect([figures.pods, figures.peakNodes, figures.podsNeverBound, doubtsIn(fidelity)])
    .toEqual([1, 3, 0, []]);
});

test("a warm-up does not wait for a queue of short pods that takes many hours", async (context) => {
  needAutoscaler(context);
  const queue = timed(job("queue", { completions: 500 }, { requests: { cpu: "100m" } }), {
    "runs-for": "5m",
  });
  const { child, result } = run(
    {
      provider,
      autoscaler: { flags },
      warmUp: "settled",
      setup: [load, { apply: queue }],
      steps: [{ sleep: "1m" }],
    },
    ...autoscaler,
  );
  context.expect(await child).toMatchObject({ exitCode: 0 });
  context.expect(result().steps.at(-1).at).toBeLessThan(900);
});

test("a warm-up lets a Job finish, and a surge stops at an HPA's maximum", async (context) => {
  needAutoscaler(context);
  const work = timed(job("work", {}, { requests: { cpu: "3" } }), { "runs-for": "10m" });
  const { child, result } = run(
    {
      provider,
      autoscaler: { flags },
      warmUp: "settled",
      setup: [load, { apply: [work, hpa("web", [onCpu(50)], { maxReplicas: 3 })] }],
      steps: [{ surge: { by: "200%", for: "1m" } }],
    },
    ...autoscaler,
  );
  context.expect(await child).toMatchObject({
    exitCode: 0,
    stderr: context.expect.stringContaining("the surge of web stops at the HPA's maxReplicas"),
  });
  context.expect(result().figures).toMatchObject({ pods: 1, podsNeverBound: 0, peakNodes: 3 });
});
