import { readFileSync } from "node:fs";
import { test } from "vitest";
import { parse } from "yaml";
import { createKubeClient } from "../../src/kube/direct-client.js";
import { mirror } from "../../src/kube/mirror.js";
import { deployment, hpa, onCpu, settings, template, timed } from "../support/builders.js";
import { needAutoscaler } from "../support/lab.js";
import { doubtsIn, run, withNodes } from "../support/runs.js";

const autoscaler = ["--autoscaler", process.env.CLUSTER_AUTOSCALER];
const slowBoot = { defaults: { bootDelay: "60s" } };
const within = (least, most) => (seconds) => seconds >= least && seconds <= most;
const stepAt = (events, wanted) => events("step").find(({ name }) => name === wanted).at;

test("a step in traffic gives the HPA's replicas, then their nodes, and both leave after their delays", async (context) => {
  needAutoscaler(context);
  const { expect } = context;
  const { provider, setup } = withNodes(2, slowBoot);
  const flow = (cores, time) => ({
    workload: "web",
    points: [
      ["0s", cores],
      [time, cores],
    ],
  });
  const { child, result, events } = run(
    {
      provider,
      autoscaler: {},
      setup: [
        ...setup,
        { pods: { name: "web", count: 8, cpu: 1, startsIn: "20s" } },
        { apply: hpa("web", [onCpu(50)]) },
        { wait: { runningPods: 8 } },
      ],
      steps: [
        { traffic: flow(4, "1m") },
        { name: "up", traffic: flow(16, "6m") },
        { wait: { runningPods: 32, readyNodes: 8, timeout: "1s" } },
        { name: "down", traffic: flow(4, "0s") },
        { wait: { runningPods: 8, nodes: { max: 4 }, timeout: "25m" } },
      ],
    },
    ...autoscaler,
  );
  expect(await child).toMatchObject({ exitCode: 0 });
  const { decisions, fidelity, figures } = result();
  const of = (wanted) => decisions.filter(({ kind }) => kind === wanted);
  const [up, down] = ["up", "down"].map((name) => stepAt(events, name));
  const rises = of("rescale").filter(({ at }) => at < down);
  const falls = of("rescale").filter(({ at }) => at > down);
  // 16 cores at half of a 1-core request.
  expect([rises.at(-1).count, falls.at(-1).count, figures.peakNodes, doubtsIn(fidelity)]).toEqual([
    32,
    8,
    8,
    [],
  ]);
  expect(rises[0].at - up).toSatisfy(within(1, 47));
  expect(of("scale-up")[0].at).toBeGreaterThan(rises[0].at);
  expect(falls[0].at - down).toSatisfy(within(285, 350));
  expect(of("scale-down")[0].at - falls[0].at).toSatisfy(within(595, 680));
  // 8 cores are lacking until the first new pods are Ready.
  expect(figures.unservedCpuSeconds / 8).toSatisfy(within(80, 160));
}, 400_000);

test.for([
  [1200, 900],
  [120, 120],
])(
  "with --max-graceful-termination-sec=%i, a pod that takes 15 minutes to stop holds its node for %i s",
  { timeout: 400_000 },
  async ([limit, seconds], context) => {
    needAutoscaler(context);
    const { expect } = context;
    const sockets = deployment("sockets", 2, {
      requests: { cpu: "100m" },
      terminationGracePeriodSeconds: 1200,
    });
    const { provider, setup } = withNodes(2);
    const { child, events } = run(
      {
        provider,
        autoscaler: {
          flags: {
            "scale-down-unneeded-time": "5s",
            "scale-down-delay-after-add": "10s",
            "max-graceful-termination-sec": limit,
          },
        },
        setup: [...setup, { apply: timed(sockets, { "stops-in": "15m" }) }, { wait: { runningPods: 2 } }],
        steps: [{ wait: { nodes: 1, timeout: "25m" } }],
      },
      ...autoscaler,
    );
    expect(await child).toMatchObject({ exitCode: 0 });
    expect(events("node-gone")[0].at - events("pod-ended")[0].at).toSatisfy(
      within(seconds - 1, seconds + 10),
    );
  },
);

test.for([false, true])(
  "the recovery from an outage agrees with the pods' timestamps, with drain: %s",
  { timeout: 400_000 },
  async (drain, context) => {
    needAutoscaler(context);
    const { expect, onTestFinished } = context;
    const startAt = "2025-01-06T12:00:00Z";
    const inZone = (id, desired) => template(id, { desired, labels: { "topology.kubernetes.io/zone": id } });
    const { child, result, events, read, kubeconfig } = run(
      {
        startAt,
        provider: { config: settings(), templates: [inZone("a", 3), inZone("b", 3)], simulation: slowBoot },
        autoscaler: {},
        setup: [
          { wait: { readyNodes: 6 } },
          { pods: { name: "web", count: 24, cpu: 1, startsIn: "40s" } },
          { wait: { runningPods: 24 } },
        ],
        steps: [
          { name: "begin", simulation: { zones: { a: { capacity: 0 } } } },
          { interrupt: { zone: "a", drain } },
          { wait: { runningPods: 24, timeout: "20m" } },
          { sleep: "1m" },
        ],
      },
      ...autoscaler,
    );
    await expect.poll(() => read("events.jsonl"), { timeout: 120_000 }).toContain('"type":"step"');
    const client = createKubeClient({ kubeconfig: kubeconfig() });
    const ending = new AbortController();
    onTestFinished(() => (ending.abort(), client.close()));
    const stamps = { Ready: new Set<number>(), DisruptionTarget: new Set<number>() };
    await mirror<any, true>(client, {
      path: "/api/v1/pods",
      signal: ending.signal,
      keep({ status }) {
        for (const { type, status: value, lastTransitionTime } of status.conditions ?? [])
          if (value === "True")
            stamps[type]?.add((Date.parse(lastTransitionTime) - Date.parse(startAt)) / 1000);
        return true;
      },
    });
    expect(await child).toMatchObject({ exitCode: 0 });
    const { figures, fidelity } = result();
    // A node's end leaves no timestamp. Without a drain, a pod's DisruptionTarget is when Kubernetes cleared it away.
    const [disrupted, goneAt] = [
      Math.min(...stamps.DisruptionTarget),
      events("node-gone")[0].at - stepAt(events, "begin"),
    ];
    const lostAt = drain ? disrupted : goneAt;
    expect(figures.recoveryTime - (Math.max(...stamps.Ready) - lostAt)).toSatisfy(within(-2, 2));
    expect(figures.recoveryNoticing - (disrupted - lostAt)).toSatisfy(within(-2, 2));
    expect([figures.recoveryBooting, figures.recoveryStarting]).toEqual([
      expect.toSatisfy(within(59, 63)),
      expect.toSatisfy(within(39, 42)),
    ]);
    expect([figures.replacements, figures.evictions, doubtsIn(fidelity)]).toEqual([12, drain ? 12 : 0, []]);
  },
);

test("a nightly CronJob of ten-minute pods brings nodes at its hour, and they go afterwards", async (context) => {
  needAutoscaler(context);
  const { expect } = context;
  const { child, result, events } = run(
    { ...parse(readFileSync("examples/scenarios/nightly.yaml", "utf8")), autoscaler: {} },
    "--strict",
    ...autoscaler,
  );
  expect(await child).toMatchObject({ exitCode: 0 });
  const start = events("step").find(({ isSetup }) => !isSetup).at;
  const times = (type) => events(type).map(({ at }) => at - start);
  expect([times("pod"), times("node"), times("pod-ended"), times("node-gone")]).toEqual([
    Array(12).fill(expect.toSatisfy(within(599, 603))),
    Array(12).fill(expect.toSatisfy(within(660, 690))),
    Array(12).fill(expect.toSatisfy(within(1260, 1295))),
    Array(12).fill(expect.toSatisfy(within(1860, 1940))),
  ]);
  expect(result().figures).toMatchObject({ podWaitMax: expect.toSatisfy(within(60, 90)), scaleUp100: null });
}, 400_000);
