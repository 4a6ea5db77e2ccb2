import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { historyOf } from "../../../src/testbed/judge/history/history.js";
import { resultOf } from "../../../src/testbed/judge/result/result.js";
import { readLog } from "../../../src/testbed/record/log-file.js";
import { readResult } from "../../../src/testbed/report/files.js";
import { Clock } from "../../../src/testbed/run/clock/clock.js";
import { followMetrics } from "../../../src/testbed/run/observe/metrics.js";
import { scratch } from "../../support/cli.js";
import { groupFacts, names, story } from "../../support/events.js";

test("the figures of a small run are those worked out by hand", async () => {
  const run = story();
  let [now, text] = [0, ""];
  const scrape = followMetrics(
    {
      clock: Object.assign(new Clock(), { time: () => now }),
      emit: (event) => run.emit(now, event.type, event),
    },
    "autoscaler",
    async () => text,
  );
  const sample = (at, start, count, sum) => {
    const series = "cluster_autoscaler_function_duration_seconds";
    now = at;
    text = `process_start_time_seconds ${start}\ncluster_autoscaler_last_activity 1\n${series}_count{function="main"} ${count}\n${series}_count{function="mainSuccessful"} 9\n${series}_sum{function="main"} ${sum}`;
    return scrape();
  };
  await sample(0, 1, 10, 5);
  run.step(1, "up", "up");
  for (const name of ["p", "q", "never"]) run.pod(2, name);
  run.node(10, "a", { isReady: false });
  run.emit(12, "node-state", { name: "a", isReady: true, taints: [], marks: {} });
  run.bind(12, "p", "a");
  // The pod's watch may be ahead of the node's.
  run.bind(20, "q", "b");
  run.node(20, "b");
  await sample(30, 1, 14, 7);
  run.step(40, "down", "down");
  for (const id of ["p", "q", "never"])
    run.emit(40, "pod-ended", { id, how: id === "p" ? "evicted" : "deleted" });
  run.emit(50, "node-gone", { name: "a" });
  await sample(60, 2, 16, 3);
  run.emit(70, "node-gone", { name: "b" });
  const { figures, unmeasured, groups, summary } = run.end(70);
  expect(summary.join(" ")).toContain("On average, pods requested 26.7% of the nodes' CPU.");
  expect(figures).toMatchObject({
    pods: 3,
    podsNeverBound: 1,
    podWaitMean: 22,
    podWaitP50: 18,
    podWaitMax: 38,
    unavailablePodSeconds: 66,
    evictions: 1,
    scaleUp50: 11,
    scaleUp100: 19,
    scaleDown50: 10,
    scaleDown100: 30,
    peakNodes: 2,
    nodeHours: 90 / 3600,
    cost: expect.closeTo(0.09),
    cpuUtilisation: (48 * 2) / (90 * 4),
    memoryUtilisation: 48 / (90 * 8),
    loops: 20,
    loopMean: 0.25,
    failedLaunches: null,
  });
  expect([unmeasured.failedLaunches, groups.web.podWaitMean]).toEqual([
    "the provider's metrics were not read",
    14,
  ]);
});

test("one workload going from 40 to 0 does not hide another going from 0 to 5", () => {
  const run = story();
  run.node(0, "n");
  run.emit(0, "wanted", { workload: "old", count: 40 });
  for (const id of names("old", 40)) {
    run.pod(1, id, { workload: "old" });
    run.bind(1, id, "n");
  }
  run.emit(2, "wanted", { workload: "old", count: 0 });
  run.emit(2, "wanted", { workload: "new", count: 5 });
  expect(run.history.cluster.total.pending.value).toBe(5);
});

test("a Job's pods are pending until they are bound, and not again once they have finished", () => {
  const run = story();
  const pending = () => run.history.cluster.total.pending.value;
  run.node(0, "n");
  run.emit(0, "wanted", { workload: "app", count: 1, completions: 2 });
  for (const id of ["a", "b"]) {
    expect(pending()).toBe(1);
    run.pod(1, id);
    run.bind(1, id, "n");
    run.emit(1, "pod-ended", { id, how: "succeeded" });
  }
  expect(pending()).toBe(0);
});

test("measureFrom leaves out the warm-up, an outage counts at once, and thresholds can name a part", () => {
  const thresholds = [
    { scope: "workloads.app", figure: "podWaitMax", max: 5 },
    { scope: "workloads.spare", figure: "podWaitMax", max: 5 },
    { scope: "phases.later", figure: "cost", max: 5 },
  ];
  const run = story({ measureFrom: "outage", thresholds });
  run.step(0, "warm-up", "up");
  run.emit(0, "wanted", { workload: "app", count: 1 });
  run.pod(0, "first");
  for (const name of ["a", "b"]) run.node(300, name);
  run.bind(300, "first", "a");
  run.step(400, "outage");
  run.emit(410, "node-gone", { name: "a" });
  expect(run.history.cluster.total).toMatchObject({ pending: { value: 1 }, running: { value: 0 } });
  run.pod(455, "second");
  run.bind(457, "second", "b");
  run.pod(457, "placeholder", { workload: "spare" });
  const result = run.end(500);
  expect(result.figures).toMatchObject({ pods: 2, duration: 100, nodeHours: 110 / 3600 });
  expect(result.workloads.app).toMatchObject({ podWaitMax: 2, unavailablePodSeconds: 47 });
  expect(result.thresholds.map(({ met, value }) => [met, value])).toEqual([
    [true, 2],
    [false, 43],
    [false, null],
  ]);
  expect(result.unmeasured["phases.later.cost"]).toBe("the run did not get that far");
});

test("a run that saw no pod passes no threshold on pods", () => {
  const thresholds = ["podsNeverBound", "evictions", "unavailablePodSeconds", "podWaitMean"].map(
    (figure) => ({ figure, max: 0 }),
  );
  expect(
    story({ thresholds })
      .end(10)
      .thresholds.filter(({ met }) => met),
  ).toEqual([]);
});

test("figures from a watch that was broken are untrusted, and so are thresholds on them", () => {
  const run = story({ thresholds: [{ figure: "cost", max: 9 }] });
  run.node(0, "a");
  run.emit(20, "gap", { source: "nodes", reason: "reset", since: 6 });
  run.emit(21, "gap-end", { source: "nodes" });
  expect(run.end(30)).toMatchObject({
    fidelity: { trusted: false, notes: [expect.stringContaining("could not read the nodes for 15 s")] },
    thresholds: [{ met: true, trusted: false }],
  });
});

test("past 100 groups the timeline sums up the rest, and says so", () => {
  const run = story({ groups: names("g", 130).map((id) => groupFacts(id)) });
  for (const group of names("g", 130)) run.node(1, group, { group });
  const { nodes } = run.end(2).timeline;
  expect([nodes.length, nodes.at(-1)?.group, nodes.at(-1)?.counts.at(-1)]).toEqual([
    100,
    "31 other groups",
    31,
  ]);
});

test("a log that is cut in the middle of a line, or has a later release's events, still gives its figures", async () => {
  const run = story();
  run.step(0, "only");
  run.node(1, "a");
  const lines = [...run.events, { type: "novelty", at: 2 }, { type: "tick", at: 11 }].map((event) =>
    JSON.stringify(event),
  );
  const file = scratch({
    cut: `${lines.join("\n")}\n{"type":"no`,
    broken: `${lines[0]}\n{\n${lines[1]}`,
    other: "{}",
  });
  expect(resultOf(await historyOf(readLog(file("cut"))))).toMatchObject({
    outcome: "failed",
    figures: { nodeHours: 10 / 3600 },
  });
  await expect(historyOf(readLog(file("broken")))).rejects.toThrow(/line 2: not JSON/);
  await expect(historyOf(readLog(file("other")))).rejects.toThrow(/does not begin with a run/);
});

test("a result of over 8 MiB opens, and so does one of the first release", async () => {
  const file = scratch()("result.json");
  writeFileSync(file, JSON.stringify({ ...story().end(1), name: "x".repeat(9 * 2 ** 20) }));
  expect((await readResult(file)).name).toHaveLength(9 * 2 ** 20);
  expect(await readResult("test/fixtures/result-v1.json")).toMatchObject({
    figures: { peakNodes: 5, podWaitMean: null },
    speed: 1,
    decisions: [],
  });
});

test("without kwok, pods that are bound and never run leave availability unmeasured", () => {
  const run = story({ versions: {} });
  run.step(0, "load", "up");
  run.node(0, "n");
  run.pod(0, "p");
  run.emit(1, "pod-bound", { id: "p", node: "n" });
  expect(run.end(10).unmeasured.unavailablePodSeconds).toContain("without kwok");
});

test("the wait of a pod that is still pending is a lower bound, which can miss a maximum but not meet one", () => {
  const thresholds = [
    { figure: "podWaitMax", max: 300 },
    { figure: "podWaitMax", max: 60 },
    { figure: "podWaitMax", min: 60 },
    { figure: "podWaitP50", max: 60 },
  ];
  const run = story({ thresholds });
  run.node(0, "n");
  for (const id of ["p", "q"]) run.pod(0, id);
  run.bind(10, "p", "n");
  const result = run.end(100);
  expect(result.thresholds.map(({ verdict }) => verdict)).toEqual(["inconclusive", "missed", "met", "met"]);
  expect([result.figures.podWaitMax, result.summary[0]]).toEqual([
    100,
    "2 pods waited at least 55 s on average for a node, and one at least 100 s.",
  ]);
});

test("the summary counts decisions over the same time as the figures", () => {
  const run = story({ measureFrom: "day" });
  const decide = (at, kind, name) =>
    run.emit(at, "decision", {
      channel: "log",
      kind,
      group: "web",
      subject: `node/${name}`,
      count: 1,
      reason: "",
      message: name,
    });
  run.step(0, "warm-up");
  for (const name of ["a", "b", "c"]) run.node(0, name);
  decide(1, "scale-up", "a");
  function remove(at, name) {
    decide(at, "scale-down", name);
    run.doom(at, name);
    run.emit(at, "node-gone", { name });
  }
  remove(50, "a");
  remove(60, "b");
  run.step(100, "day");
  remove(150, "c");
  const summary = run.end(200).summary.join(" ");
  expect(summary).toMatch(/^This counts from the step "day", at 100 s\..*The autoscaler removed 1 node\.$/);
  expect(summary).not.toContain("asked for");
});

test.each([
  [4, [{ at: 24, label: "failed launches: 2", group: "web" }]],
  [150, [20, 170].map((at) => ({ at, label: "failed launches: 1", group: "web" }))],
])("no mark counts a failed launch that came %i s after it", (later, faults) => {
  const run = story();
  for (const at of [20, 20 + later])
    run.emit(at, "metrics", { source: "provider", values: {}, failedLaunches: { web: 1 } });
  expect(run.end(200).faults).toEqual(faults);
});

test("a pod that follows a loss is a replacement, and one that follows a rise is new", () => {
  const run = story();
  const start = (at, id, node = "a") => [run.pod(at, id), run.bind(at + 1, id, node)];
  const want = (at, count) => run.emit(at, "wanted", { workload: "app", count });
  for (const name of ["a", "b"]) run.node(0, name);
  want(0, 3);
  start(0, "stranded", "b");
  for (const id of ["evicted", "surplus"]) start(0, id);
  run.emit(10, "node-gone", { name: "b" });
  start(11, "first replacement");
  run.emit(20, "pod-ended", { id: "evicted", how: "evicted" });
  start(21, "second replacement");
  // The pods' watch may be ahead of the Deployments', either way.
  run.emit(30, "pod-ended", { id: "surplus", how: "deleted" });
  want(30, 2);
  start(40, "new");
  want(41, 3);
  expect(
    [...run.history.cluster.pods.values()].filter((pod) => pod.isReplacement).map(({ id }) => id),
  ).toEqual(["first replacement", "second replacement"]);
  expect(run.end(50).figures).toMatchObject({
    pods: 6,
    replacements: 2,
    newPodWaitMean: 1,
    waitPerNewPod: 1.5,
  });
});

test.each([
  ["a PodPool's next pod replaces its evicted one", "ConfigMap", 1],
  ["a trace's next pod replaces none", undefined, 0],
])("%s", (_, controller, replacements) => {
  const run = story();
  run.node(0, "n");
  for (const [index, id] of ["first", "second"].entries()) {
    run.emit(index, "wanted", { workload: "app", count: index + 1 });
    run.pod(index, id, { controller } as any);
    run.bind(index, id, "n");
    run.emit(index, "pod-ended", { id, how: "evicted" });
  }
  expect(run.end(9).figures.replacements).toBe(replacements);
});

test("a workload whose pods all ran from before measureFrom has none that was never bound", () => {
  const run = story({ measureFrom: "day" });
  run.node(0, "n");
  run.pod(0, "p");
  run.bind(1, "p", "n");
  run.step(10, "day");
  expect(run.end(20).workloads.app.podsNeverBound).toBe(0);
});

test.each([
  ["app", true],
  ["train", false],
])("after a failure for app, a scale-up for %s is called a fallback: %s", (workload, isFallback) => {
  const run = story({ groups: [groupFacts("web"), groupFacts("gpu")] });
  const decide = (at, kind, group, subject?) =>
    run.emit(at, "decision", { channel: "event", kind, group, subject, reason: "timeout", message: "" });
  run.step(0, "rise", "up");
  run.pod(0, "default/a", { workload: "app" });
  run.pod(0, "default/b", { workload });
  decide(10, "scale-up", "web", "pod/default/a");
  decide(900, "failure", "web");
  decide(910, "scale-up", "gpu", "pod/default/b");
  expect(run.end(1000).summary.join(" ").includes("fell back to gpu")).toBe(isFallback);
});
