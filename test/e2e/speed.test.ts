import { readFileSync } from "node:fs";

import { test } from "vitest";
import { settings, template, yamlOf } from "../support/builders.js";
import { cli, scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";
import { childOf, doubtsIn, provider, run } from "../support/runs.js";

const autoscaler = ["--autoscaler", process.env.CLUSTER_AUTOSCALER];

test.for([30, "auto"])(
  "at speed %s, stock timers hold in simulated time, and priorities pick the group",
  async (speed, context) => {
    needAutoscaler(context);
    const scenario = {
      speed,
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
    const { figures, groups, clock, fidelity } = JSON.parse(readFileSync(file("result.json"), "utf8"));
    context
      .expect([clock.kind, clock.speedLimit ?? "auto", doubtsIn(fidelity).length === 0])
      .toEqual(["skipping", speed, true]);
    context.expect([figures.interruptions, figures.peakNodes]).toEqual([2, groups.b.peakNodes]);
    context.expect(figures.podWaitP50).toBeGreaterThan(120);
    context.expect(figures.scaleDown100).toBeGreaterThan(590);
  },
);

test("a call that times out unasked leaves no figure to trust", async (context) => {
  needAutoscaler(context);
  const { child, read, result } = run(
    { provider, autoscaler: {}, steps: [{ sleep: "1000h" }] },
    ...autoscaler,
  );
  const logHas = (text) =>
    context.expect.poll(() => read("events.jsonl"), { timeout: 120_000 }).toContain(text);
  await logHas('"type":"step","title":"sleep');
  const pid = childOf(child.pid, "serve");
  process.kill(pid, "SIGSTOP");
  await logHas('"type":"failed-call"').finally(() => process.kill(pid, "SIGCONT"));
  child.kill("SIGINT");
  await child;
  context
    .expect(result().fidelity.notes)
    .toContainEqual(context.expect.stringMatching(/^A call failed .*DeadlineExceeded/));
});

test("calls that time out or fail as the scenario asks leave the figures trusted", async (context) => {
  needAutoscaler(context);
  const calls = { NodeGroupIncreaseSize: { latency: "20s" }, NodeGroupNodes: { errorRate: 0.3 } };
  const steps = [{ simulation: { calls } }, { pods: { name: "web", count: 1, cpu: 1 } }, { sleep: "5m" }];
  const { child, read, result } = run({ provider, autoscaler: {}, steps }, ...autoscaler);
  await child;
  context.expect(read("logs/autoscaler.log")).toContain("DeadlineExceeded");
  context.expect([result().outcome, doubtsIn(result().fidelity)]).toEqual(["passed", []]);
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
