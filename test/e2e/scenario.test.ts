import { readFileSync } from "node:fs";
import { test } from "vitest";
import { listAndWatch } from "../../src/kube/watch.js";
import { deployment, template, yamlOf } from "../support/builders.js";
import { cli, scratch } from "../support/cli.js";
import { needAutoscaler, startRealLab } from "../support/lab.js";
import { doubtsIn } from "../support/runs.js";

const resultIn = (directory) => JSON.parse(readFileSync(`${directory}/result.json`, "utf8"));

test("smoke.yaml's figures agree with the API objects' own timestamps", async (context) => {
  const { expect } = context;
  const general = template("general", { labels: { "kwok-nodegroup": "general" } });
  // Slow enough that the objects' whole-second timestamps mean something.
  const config = { simulation: { defaults: { bootDelay: { min: "3s", max: "8s" } } } };
  const lab = await startRealLab(context, { templates: [general], config });
  const watching = new AbortController();
  context.onTestFinished(() => watching.abort());
  const [pods, nodes] = [new Map(), new Map()];
  const follow = (path, into) => {
    const keep = (extra) => (object) => into.set(object.metadata.uid, { ...object, ...extra() });
    return listAndWatch(lab.client, {
      path,
      signal: watching.signal,
      listed() {},
      upsert: keep(() => ({})),
      remove: keep(() => ({ goneAt: Date.now() })),
    });
  };
  await Promise.all([follow("/api/v1/pods", pods), follow("/api/v1/nodes", nodes)]);

  const out = scratch()();
  const metrics = [
    "--provider-metrics",
    `http://${lab.info.httpAddress}/metrics`,
    "--autoscaler-metrics",
    `http://${lab.info.autoscalerAddress}/metrics`,
  ];
  expect(
    await cli([
      "run",
      "examples/scenarios/smoke.yaml",
      "--out",
      out,
      "--kubeconfig",
      lab.info.kubeconfig,
      ...metrics,
    ]),
  ).toMatchObject({ exitCode: 0 });
  const { figures, spending, startedAt } = resultIn(out);
  const booting = spending.find(({ use }) => use === "booting").cost;
  const pricePerSecond = (4 * 0.03 + 16 * 0.004) / 3600;

  const born = ({ metadata }) => Date.parse(metadata.creationTimestamp);
  const since = ({ status }, condition) =>
    Date.parse(status.conditions.find(({ type }) => type === condition).lastTransitionTime);
  const waits = [...pods.values()]
    .map((pod) => (since(pod, "PodScheduled") - born(pod)) / 1000)
    .sort((a, b) => a - b);
  const nodeSeconds = [...nodes.values()].reduce(
    (sum, node) => sum + (node.goneAt - born(node) - 500) / 1000,
    0,
  );
  const readyAt = Math.max(...[...nodes.values()].map((node) => since(node, "Ready")));
  expect([figures.pods, figures.peakNodes, figures.failedLaunches]).toEqual([pods.size, nodes.size, 0]);
  for (const [measured, fromObjects, tolerance] of [
    [figures.podWaitP50, waits[4], 1.5],
    [figures.podWaitMax, waits[9], 1.5],
    [figures.scaleUp100, (readyAt - Date.parse(startedAt)) / 1000, 1.5],
    [figures.nodeHours * 3600, nodeSeconds, nodes.size * 0.75],
    [figures.cost - booting, nodeSeconds * pricePerSecond, 0.0002],
    [booting / pricePerSecond / nodes.size, 5.5, 3.5],
  ]) {
    expect(Math.abs(measured - fromObjects), `${measured} against ${fromObjects}`).toBeLessThanOrEqual(
      tolerance,
    );
  }
  expect(figures.loopProviderMean).toBeLessThan(figures.loopMean);
});

test("restarting the autoscaler keeps the fleet, and its loops keep being counted", async (context) => {
  needAutoscaler(context);
  const steps = [
    { apply: deployment("app", 2) },
    { wait: { runningPods: 2 } },
    { sleep: "5m" },
    { restartAutoscaler: true },
    { scale: { workload: "app", to: 30 } },
    { wait: { runningPods: 30 } },
  ];
  const file = scratch({ "s.yaml": yamlOf({ steps }) });
  const { exitCode } = await cli([
    "run",
    file("s.yaml"),
    "--out",
    file(),
    "--autoscaler",
    process.env.CLUSTER_AUTOSCALER,
  ]);
  const { figures, versions, fidelity } = resultIn(file());
  context
    .expect([exitCode, figures.pods, versions.autoscaler])
    .toEqual([0, 30, context.expect.stringMatching(/^1\.\d+/)]);
  // An autoscaler that kept the machine's time would take the new pods for five minutes too young.
  context.expect(figures.podWaitMax).toBeLessThan(120);
  context.expect([figures.loops > 25, doubtsIn(fidelity)]).toEqual([true, []]);
});
