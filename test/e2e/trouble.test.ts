import { describe, test } from "vitest";
import { compareVersions } from "../../src/base/versions.js";
import { explainRun, runScenario } from "../../src/index.js";
import { deployment, settings, template, yamlOf } from "../support/builders.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler } from "../support/lab.js";
import { doubtsIn } from "../support/runs.js";

async function run(
  context,
  { templates = [template("web")], config = {}, simulation = {}, flags = [] as string[], steps },
) {
  needAutoscaler(context);
  const scenario = {
    provider: { config: settings(config), templates, simulation },
    autoscaler: { flags },
    steps,
    thresholds: { cost: { max: 100 } },
  };
  const file = scratch({ "s.yaml": yamlOf(scenario) }, context.onTestFinished);
  const result = await runScenario(file("s.yaml"), { out: file("out") });
  const explained = await explainRun(file("out"));
  return { ...result, told: result.summary.join(" "), explained: JSON.stringify(explained) };
}

const budget = (name) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name },
  spec: { selector: { matchLabels: { app: "app" } }, maxUnavailable: 1 },
});

describe.concurrent("an autoscaler in trouble", { timeout: 400_000 }, () => {
  test("drains that the API server refuses remove no node, and are named", async (context) => {
    const { told, explained, stuck, fidelity } = await run(context, {
      templates: [template("web", { desired: 2 })],
      flags: ["--scale-down-unneeded-time=1m", "--scale-down-delay-after-add=1m"],
      steps: [
        { wait: { readyNodes: 2 } },
        { apply: deployment("app", 2, { requests: { cpu: "100m" } }) },
        // A pod that becomes Ready refreshes only one of its budgets, and the other may go on allowing nothing.
        { wait: { runningPods: 2 } },
        { sleep: "1s" },
        { apply: [budget("one"), budget("two")] },
        { sleep: "9m" },
      ],
    });
    const { expect } = context;
    expect(told).toMatch(/removed no node.* to remove a node failed.*more than one PodDisruptionBudget/);
    expect(stuck).toMatchObject([{ cause: "overlapping-budgets", nodes: { length: 2 } }]);
    expect(explained).not.toContain("has room for it");
    expect(doubtsIn(fidelity)).toEqual([]);
  });

  test("an error that ends every scale-up is quoted, is why the pods wait, and is a doubt", async (context) => {
    // The autoscaler cannot count the GPUs of a node that has their label, no GPU and no group.
    const capacity = { cpu: "4", memory: "16Gi", pods: "110" };
    const stray = {
      apiVersion: "v1",
      kind: "Node",
      metadata: {
        name: "stray",
        labels: { accelerator: "l4", "kwok.x-k8s.io/node": "fake", "kwok-partition": "a" },
        annotations: { "kwok.x-k8s.io/node": "fake" },
      },
      spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] },
      status: { capacity, allocatable: capacity },
    };
    const { told, explained, waiting, thresholds, versions } = await run(context, {
      config: {
        nodes: { skipTaint: true, gpuConfig: { gpuLabelKey: "accelerator", availableGPUTypes: ["l4"] } },
      },
      steps: [{ apply: stray }, { sleep: "1m" }, { apply: deployment("app", 2) }, { sleep: "3m" }],
    });
    const { expect } = context;
    context.skip(
      compareVersions(versions.autoscaler ?? "", "1.35") < 0,
      "older releases pass over such a node",
    );
    const error = /Failed to scale up: .*gpu label, without capacity/;
    for (const text of [told, explained, waiting[0].message]) expect(text).toMatch(error);
    expect(thresholds).toMatchObject([{ verdict: "inconclusive" }]);
  });

  test("loops that a simulated fault fails are counted, and are no doubt", async (context) => {
    const { told, errors, fidelity } = await run(context, {
      simulation: { calls: { Refresh: { errorRate: 0.5 } } },
      steps: [{ apply: deployment("app", 2) }, { wait: { runningPods: 2 } }, { sleep: "3m" }],
    });
    const { expect } = context;
    expect(told).toMatch(
      /of the autoscaler's loops failed with cloudProviderError.*each as a simulated fault hit/,
    );
    expect([errors, doubtsIn(fidelity)]).toEqual([[], []]);
  });

  test("a log that does not tell of a scale-up is said not to", async (context) => {
    const steps = [{ apply: deployment("app", 1) }, { wait: { runningPods: 1 } }, { sleep: "1m" }];
    const quiet = await run(context, { flags: ["--v=0"], steps });
    const { expect } = context;
    for (const text of [quiet.fidelity.notes.join(" "), quiet.explained])
      expect(text).toContain("its log does not tell of that");
  });
});
