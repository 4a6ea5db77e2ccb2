import { writeFileSync } from "node:fs";
import { test } from "vitest";
import { gapsOf, oversleeping, trial } from "../../bench/idle-loops.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";
import { doubtsIn, provider, run } from "../support/runs.js";

// The benchmark's `speed-idle-loops` row does this with twenty seeds.
test(
  "leaving idle loops out moves no figure, and sleeping through a timer does",
  { timeout: 900_000 },
  async (context) => {
    needAutoscaler(context);
    const runs: any = await trial(1, { leftOut: [], overslept: oversleeping }, scratch()());
    const moved = (run) => gapsOf(runs, run).filter(({ isMoved }) => isMoved);
    context.expect(runs.leftOut.clock.loopsLeftOut).toBeGreaterThan(50);
    context.expect([moved(runs.leftOut), doubtsIn(runs.leftOut.fidelity)]).toEqual([[], []]);
    context.expect(runs.plain.map(({ clock }) => clock.loopsLeftOut)).toEqual([undefined, undefined]);
    context.expect(moved(runs.overslept)).not.toEqual([]);
  },
);

test.for([[], [{ sleep: "1s" }]].map((setup) => ({ setup })))(
  "a timer that a script adds as a flag ends on time, with the setup $setup",
  async ({ setup }, context) => {
    needAutoscaler(context);
    const script = scratch()("autoscaler.sh");
    const flags = "--scale-down-unneeded-time=140s --scale-down-delay-after-add=0s";
    writeFileSync(script, `#!/bin/sh\nexec ${process.env.CLUSTER_AUTOSCALER} "$@" ${flags}\n`, {
      mode: 0o755,
    });
    const steps = [
      { pods: { name: "web", count: 1, cpu: 3 } },
      { sleep: "3m" },
      { scale: { workload: "web", to: 0 } },
      { wait: { nodes: 0 } },
    ];
    const { child, result, events } = run({ provider, autoscaler: {}, setup, steps }, "--autoscaler", script);
    context.expect(await child).toMatchObject({ exitCode: 0 });
    const fellAt = events("step").at(-2).at;
    const removal = events("decision").find(({ kind }) => kind === "scale-down");
    context.expect(removal.at - fellAt).toSatisfy((seconds) => seconds > 140 && seconds < 162);
    context.expect([result().clock.loopsLeftOut > 0, doubtsIn(result().fidelity)]).toEqual([true, []]);
  },
);
