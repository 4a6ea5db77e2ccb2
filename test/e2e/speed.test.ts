import { readFileSync } from "node:fs";
import { test } from "vitest";
import { settings, template, yamlOf } from "../support/builders.js";
import { cli, scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";

const autoscaler = ["--autoscaler", process.env.CLUSTER_AUTOSCALER];

test("at speed, stock timers hold in simulated time, and priorities pick the group", async (context) => {
  needAutoscaler(context);
  const scenario = {
    speed: 30,
    provider: {
      config: settings(),
      templates: ["a", "b", "c"].map((id) => template(id)),
      simulation: { defaults: { bootDelay: "2m" } },
    },
    autoscaler: { flags: { expander: "priority" }, priorities: { 50: ["^b$"], 10: [".*"] } },
    steps: [
      { pods: { name: "web", count: 4, cpu: 3 } },
      { wait: { runningPods: 4, timeout: "30m" } },
      { name: "loss", interrupt: { group: "b", share: 0.5, notice: "30s" } },
      { wait: { readyNodes: 4, runningPods: 4, timeout: "90m" } },
      { scale: { workload: "web", to: 0 } },
      { wait: { nodes: 0, timeout: "90m" } },
    ],
  };
  const file = scratch({ "s.yaml": yamlOf(scenario) });
  context
    .expect(await cli(["run", file("s.yaml"), "--out", file(), ...autoscaler]))
    .toMatchObject({ exitCode: 0, stderr: context.expect.not.stringContaining("Warning") });
  const { figures, groups, speed } = JSON.parse(readFileSync(file("result.json"), "utf8"));
  context.expect([speed, figures.interruptions, figures.peakNodes]).toEqual([30, 2, groups.b.peakNodes]);
  context.expect(figures.podWaitP50).toBeGreaterThan(120);
  context.expect(figures.scaleDown100).toBeGreaterThan(590);
});

test("a flag that the binary lacks is refused before any lab of a sweep starts", async (context) => {
  needAutoscaler(context);
  const file = scratch({
    "s.yaml": yamlOf({
      steps: [{ sleep: "1s" }],
      sweep: { vary: { "autoscaler.flags.expandr": [null, "price"] } },
    }),
  });
  context.expect(await cli(["sweep", file("s.yaml"), "--out", file("out"), ...autoscaler])).toMatchObject({
    exitCode: 2,
    stderr: context.expect.stringMatching(/^error: .*no --expandr; the nearest is --expander/),
  });
});
