import { expect, test } from "vitest";
import { budget, deployment, settings, template } from "../../support/builders.js";
import { needKwok } from "../../support/lab.js";
import { run } from "../../support/runs.js";

const lose = {
  step: [{ interrupt: { group: "spot", notice: "100s", drain: true } }],
  random: [
    {
      simulation: {
        groups: { spot: { interruption: { meanLifetime: "1ms", notice: "100s", drain: true } } },
      },
    },
    { sleep: "10s" },
    // A notice that has been given holds.
    { simulation: { groups: { spot: { interruption: null } } } },
    { wait: { group: "spot", nodes: 0 } },
  ],
};

test.for(["step", "random"])(
  "a %s interruption drains its node during the notice, as far as budgets allow",
  async (kind, context) => {
    needKwok(context);
    const pods = (name, count) => ({ pods: { name, count, startsIn: "20s" } });
    const agent = deployment("agent", undefined, { requests: { cpu: "10m" } });
    const { child, events, result } = run({
      provider: { config: settings(), templates: [template("spot", { desired: 1 }), template("safe")] },
      setup: [
        pods("free", 3),
        pods("paced", 3),
        pods("held", 1),
        {
          apply: [
            { ...agent, kind: "DaemonSet" },
            budget("paced", { maxUnavailable: 1 }),
            budget("held", { minAvailable: 1 }),
          ],
        },
        { wait: { runningPods: 7 } },
        { scaleGroup: { group: "safe", to: 1 } },
        { wait: { readyNodes: 2 } },
      ],
      steps: [...lose[kind], { wait: { runningPods: 7 } }, { sleep: "1s" }],
    });
    expect(await child).toMatchObject({ exitCode: 0 });
    const evicted = (name) =>
      events("pod-ended").flatMap(({ id, how, at }) => (how === "evicted" && id.includes(name) ? at : []));
    const [first, second, third] = evicted("paced");
    expect(["free", "paced", "held", "agent"].map((name) => evicted(name).length)).toEqual([3, 3, 0, 0]);
    expect([second - first, third - second]).toEqual(
      Array(2).fill(expect.toSatisfy((gap) => gap >= 20 && gap < 30)),
    );
    expect(events("node-state").flatMap(({ taints }) => taints)).toContain(
      "node.kubernetes.io/unschedulable",
    );
    const { workloads, fidelity } = result();
    expect([workloads.free.recoveryTime, workloads.paced.recoveryTime]).toEqual(
      Array(2).fill(expect.toSatisfy((seconds) => seconds >= 20 && seconds < 25)),
    );
    expect([workloads.held.recoveryNoticing, fidelity.notes]).toEqual([
      expect.toSatisfy((seconds) => seconds > 39 && seconds < 85),
      [],
    ]);
  },
);
