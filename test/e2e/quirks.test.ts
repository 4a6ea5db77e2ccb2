import { describe, test } from "vitest";
import { explainRun, runScenario } from "../../src/index.js";
import { settings, template, yamlOf } from "../support/builders.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";

const gpu = "nvidia.com/gpu";
const train = { pods: { name: "train", count: 1, gpu: 1, nodeSelector: { team: "ml" } } };

async function run(context, behaviour, steps, { labels = { team: "ml" } as object, config = {} } = {}) {
  needAutoscaler(context);
  const provider = {
    config: settings(config),
    templates: [template("gpu", { labels, resources: { [gpu]: "1" } })],
    simulation: { groups: { gpu: { bootDelay: "1m", ...behaviour } } },
  };
  const file = scratch({ "s.yaml": yamlOf({ provider, steps }) }, context.onTestFinished);
  const result = await runScenario(file("s.yaml"), { out: file("out") });
  const explain = async (subject) => (await explainRun(file("out"), subject))[0].reasons;
  return { ...result, explain };
}

const reason = (reasons, code) => reasons.find((each) => each.code === code)?.message;

describe.concurrent("with the real autoscaler", { timeout: 400_000 }, () => {
  const lacksTeam = { advertised: { metadata: { labels: { team: null } } } };

  test("a label that the template lacks keeps a group at zero", async (context) => {
    const { figures, waiting, setAside, explain } = await run(context, lacksTeam, [train, { sleep: "10m" }]);
    const { expect } = context;
    expect([figures.peakNodes, figures.podsNeverBound, setAside]).toEqual([0, 1, []]);
    expect(waiting).toMatchObject([
      { cause: "template-differs", message: expect.stringContaining("no label team=ml") },
    ]);
    expect(reason(await explain("group/gpu"), "template-differs")).toMatch(
      /train.* waits: .*no label team=ml/,
    );
  });

  test("the group scales once the template is mended", async (context) => {
    const mend = { simulation: { groups: { gpu: { advertised: null } } } };
    const steps = [train, { sleep: "3m" }, mend, { wait: { runningPods: 1 } }];
    const { figures, outcome } = await run(context, lacksTeam, steps);
    context.expect([outcome, figures.peakNodes]).toEqual(["passed", 1]);
    context.expect(figures.podWaitMax).toBeGreaterThan(240);
  });

  test("a label that only the template has brings nodes in vain", async (context) => {
    const hasTeam = { advertised: { metadata: { labels: { team: "ml" } } } };
    const { figures, summary } = await run(context, hasTeam, [train, { sleep: "8m" }], { labels: {} });
    context.expect(figures.peakNodes).toBeGreaterThan(0);
    context.expect(figures.podsNeverBound).toBe(1);
    context
      .expect(summary.join(" "))
      .toContain(
        `for ${figures.peakNodes} extra nodes, beyond what pods needed, as pods of train fit the group's template, but not its nodes`,
      );
  });

  const late = { resourceDelay: { [gpu]: "3m" } };
  const untilRunning = [train, { wait: { runningPods: 1 } }, { sleep: "1m" }];

  test("late GPUs bring an extra node", async (context) => {
    const { figures, summary, explain, decisions } = await run(context, late, untilRunning);
    const { expect } = context;
    expect(figures.peakNodes).toBe(2);
    expect(figures.podWaitMax).toBeGreaterThan(240);
    expect(summary.join(" ")).toMatch(
      /for 1 extra node, beyond what pods needed, as \S+ was Ready without its nvidia.com\/gpu/,
    );
    expect(decisions.filter(({ kind }) => kind === "scale-up")).toHaveLength(2);
    const [, first] = /as (\S+) was Ready/.exec(summary.join(" ")) ?? [];
    expect(reason(await explain(`node/${first}`), "late-resource")).toBeUndefined();
    expect(reason(await explain(`node/${first.replace(/1$/, "2")}`), "late-resource")).toMatch(
      /an extra node/,
    );
  });

  test("meanwhile their pod is not taken for one that fits no group", async (context) => {
    const { setAside, waiting } = await run(context, { resourceDelay: { [gpu]: "9m" } }, [
      train,
      { sleep: "7m" },
    ]);
    context.expect([setAside, waiting[0].cause]).toEqual([[], "late-model"]);
  });

  test("with the GPU label, the autoscaler waits for them", async (context) => {
    const { figures, summary } = await run(context, late, untilRunning, {
      labels: { team: "ml", accelerator: "l4" },
      config: { nodes: { gpuConfig: { gpuLabelKey: "accelerator" } } },
    });
    context.expect(figures.peakNodes).toBe(1);
    context.expect(summary.join(" ")).not.toContain("extra node");
  });
});
