import { test } from "vitest";
import { namedTemplate, settings } from "../support/builders.js";
import { needAutoscaler } from "../support/lab.js";
import { run } from "../support/runs.js";

test("after a zone's outage a mixed group reaches its maximum in the other zones", async (context) => {
  needAutoscaler(context);
  const offerings = [
    { template: "m5", zones: ["a", "b", "c"], pricePerHour: 0.15 },
    { template: "m6i", zones: ["a", "b"], pricePerHour: 0.14, capacity: 10 },
  ];
  const { child, result } = run(
    {
      provider: {
        config: settings(),
        templates: [
          namedTemplate("m5", "spot", { max: 40 }),
          namedTemplate("m6i", "spot", { resources: { memory: "15Gi" } }),
        ],
        simulation: { groups: { spot: { offerings, bootDelay: "60s" } } },
      },
      autoscaler: {},
      steps: [
        { pods: { name: "web", count: 18, cpu: 3 } },
        { wait: { runningPods: 18 } },
        { simulation: { zones: { a: { capacity: 0 } } } },
        { interrupt: { zone: "a" } },
        { name: "outage", scale: { workload: "web", to: 45 } },
        { wait: { runningPods: 40, readyNodes: 40, timeout: "30m" } },
      ],
      measureFrom: "outage",
    },
    "--autoscaler",
    process.env.CLUSTER_AUTOSCALER,
  );
  context.expect(await child).toMatchObject({ exitCode: 0 });
  const { zones, groups, figures } = result();
  context.expect([zones.a.cost, zones.b.peakNodes, zones.c.peakNodes]).toEqual([0, 20, 20]);
  context.expect([Object.keys(groups), figures.failedLaunches]).toEqual([["spot"], 0]);
});
