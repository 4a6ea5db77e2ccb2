import { test } from "vitest";
import { needAutoscaler } from "../support/lab.js";
import { provider, run } from "../support/runs.js";

/** Returns how long two pods wait in a lab that has no node. */
async function waitOf({ expect }, { seed = 1, bootDelay = "21s", scan = "10s" }) {
  const { child, result } = run(
    {
      provider: { ...provider, simulation: { seed, defaults: { bootDelay } } },
      autoscaler: { flags: { "scan-interval": scan, "frequent-loops-enabled": false } },
      steps: [{ sleep: "24s" }, { pods: { name: "web", count: 2, cpu: 3 } }, { sleep: "2m" }],
    },
    "--autoscaler",
    process.env.CLUSTER_AUTOSCALER,
  );
  expect(await child).toMatchObject({ exitCode: 0 });
  return result().figures.waitPerNewPod;
}

test("in a lab with no node, a boot that is 6 s slower makes pods wait 6 s longer", async (context) => {
  needAutoscaler(context);
  const [quick, slow] = [await waitOf(context, {}), await waitOf(context, { bootDelay: "27s" })];
  context.expect(Math.abs(slow - quick - 6)).toBeLessThan(2);
});

test("the seed decides where the load meets the scan", async (context) => {
  needAutoscaler(context);
  const [first, second] = [
    await waitOf(context, { scan: "30s" }),
    await waitOf(context, { scan: "30s", seed: 2 }),
  ];
  context.expect(Math.abs(first - second)).toBeGreaterThan(8);
});
