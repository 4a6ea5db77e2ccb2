import { expect, test } from "vitest";
import { keys } from "../../../src/cloud/config/keys.js";
import { groupFacts, story } from "../../support/events.js";

/** Pods p and q run on node a, and r on node b. */
function running(shape = {}, thresholds: any[] = []) {
  const run = story({ groups: [groupFacts("web"), groupFacts("spare")], thresholds });
  run.step(0, "start");
  run.node(0, "a");
  run.node(0, "b", { group: "spare" });
  run.emit(0, "wanted", { workload: "app", count: 3 });
  for (const [id, node] of ["pa", "qa", "rb"]) {
    run.pod(0, id, shape);
    run.bind(1, id, node);
  }
  run.step(50, "outage");
  const ended = (at, id, how) => run.emit(at, "pod-ended", { id, how });
  return {
    ...run,
    ended,
    notice: (at, name) =>
      run.emit(at, "node-state", { name, isReady: true, taints: [keys.noticeTaint], marks: {} }),
    lose: (at, name) => run.emit(at, "node-gone", { name }),
    want: (at, count) => run.emit(at, "wanted", { workload: "app", count }),
    replace(at, id, by, how = "failed") {
      ended(at, id, how);
      run.pod(at, by, shape);
    },
  };
}

const partsIn = (figures) =>
  ["Noticing", "Deciding", "Booting", "Scheduling", "Starting"].map((part) => figures[`recovery${part}`]);

test("recovery counts from the loss of the node, where a wait counts from the replacement, and its parts add up", () => {
  const run = running();
  run.lose(100, "a");
  run.replace(150, "p", "p2");
  run.replace(150, "q", "q2");
  run.bind(151, "p2", "b");
  run.emit(280, "node", { name: "c", group: "web", pricePerHour: 1, allocatable: {}, launchedAt: 160 });
  run.emit(300, "node-state", { name: "c", isReady: true, taints: [], marks: {} });
  run.emit(303, "pod-bound", { id: "q2", node: "c" });
  run.emit(365, "pod-running", { id: "q2" });
  const { figures, groups, phases, workloads, summary, lowerBounds } = run.end(400);
  expect([figures.recoveryTime, figures.podWaitMax, partsIn(figures)]).toEqual([
    265,
    153,
    [50, 10, 140, 3, 62],
  ]);
  expect(
    [groups.web, groups.spare, workloads.app, ...phases.map((each) => each.figures)].map(
      (each) => each.recoveryTime,
    ),
  ).toEqual([265, null, 265, null, 265]);
  expect(lowerBounds.recoveryTime).toBeUndefined();
  expect(summary.join(" ")).toContain(
    "The slowest took 4 min 25 s: 50 s until the loss was noticed, 10 s until a node",
  );
});

test("a replacement on a node that was there already needs no decision and no boot", () => {
  const run = running();
  run.lose(100, "b");
  run.replace(150, "r", "r2");
  run.bind(152, "r2", "a");
  expect(partsIn(run.end(200).figures)).toEqual([50, 0, 0, 2, 0]);
});

test("a drained pod is down from its own eviction, and the autoscaler is not said to have evicted it", () => {
  const run = running();
  run.notice(100, "a");
  run.replace(101, "p", "p2", "evicted");
  run.bind(131, "p2", "b");
  run.replace(135, "q", "q2", "evicted");
  run.bind(175, "q2", "b");
  run.lose(220, "a");
  run.node(220, "spare");
  run.doom(230, "spare");
  run.emit(230, "node-gone", { name: "spare" });
  const { figures, summary } = run.end(300);
  expect([figures.recoveryTime, figures.recoveryNoticing, figures.evictions]).toEqual([40, 0, 2]);
  expect(summary).toContain("The autoscaler removed 1 node.");
});

test("an eviction for a scale-down is no loss, and a threshold on a recovery that was never seen is missed", () => {
  const run = running({}, [{ figure: "recoveryTime", max: 600 }]);
  run.replace(101, "r", "r2", "evicted");
  run.bind(102, "r2", "a");
  run.lose(110, "b");
  expect(run.end(300)).toMatchObject({
    figures: { recoveryTime: null },
    thresholds: [{ verdict: "missed" }],
  });
});

test("a replacement that is lost before it runs does not end the outage", () => {
  const run = running();
  run.lose(100, "b");
  run.replace(150, "r", "r2");
  run.emit(151, "pod-bound", { id: "r2", node: "a" });
  run.replace(160, "r2", "r3", "preempted");
  run.bind(400, "r3", "a");
  expect(run.end(500).figures.recoveryTime).toBe(300);
});

test("a pod that an HPA adds before the loss is noticed replaces none", () => {
  const run = running();
  run.lose(100, "b");
  run.want(115, 4);
  run.pod(115, "new");
  run.bind(116, "new", "a");
  run.replace(150, "r", "r2");
  run.bind(300, "r2", "a");
  expect(run.end(500).figures).toMatchObject({
    recoveryTime: 200,
    replacements: 1,
    replacementWaitMean: 150,
  });
});

test("a stranded pod is not paired with the replacement of one that was evicted later", () => {
  const run = running();
  run.lose(100, "b");
  run.notice(105, "a");
  run.replace(110, "p", "p2", "evicted");
  run.node(110, "c");
  run.bind(111, "p2", "c");
  run.replace(150, "r", "r2");
  run.bind(151, "r2", "c");
  expect(run.end(200).figures.recoveryTime).toBe(51);
});

test.each([
  ["has no replacement yet", {}],
  ["has no controller", { controller: undefined }],
])("with a pod that %s, the time is a lower bound, and meets no threshold", (_, shape) => {
  const run = running(shape, [{ figure: "recoveryTime", max: 600 }]);
  run.lose(100, "b");
  // Another pod's end must not be taken for this one's.
  run.want(120, 2);
  run.ended(120, "p", "deleted");
  const { figures, lowerBounds, thresholds } = run.end(300);
  expect([lowerBounds.recoveryTime.value, figures.recoveryBooting, thresholds[0].verdict]).toEqual([
    200,
    null,
    "inconclusive",
  ]);
});

test("a pod that is no longer wanted counts with the time that it was down", () => {
  const run = running();
  run.lose(100, "b");
  run.replace(150, "r", "r2");
  run.want(400, 2);
  run.ended(400, "r2", "deleted");
  const { figures, lowerBounds } = run.end(900);
  expect([figures.recoveryTime, figures.recoveryDeciding, lowerBounds.recoveryTime]).toEqual([
    300,
    null,
    undefined,
  ]);
});

test("a pod that takes time to stop keeps its requests until it is gone", () => {
  const run = running();
  run.emit(100, "pod-ended", { id: "r", how: "deleted", isStopping: true });
  run.emit(160, "pod-gone", { id: "r" });
  run.end(200);
  expect([99, 159, 161].map((at) => run.history.cluster.groupTally("spare").usedCpu.at(at))).toEqual([
    2, 2, 0,
  ]);
});

test("in a rollout, a pod that is made already takes the place of a lost one", () => {
  const run = running();
  for (const id of ["x", "y", "z"]) run.pod(90, id);
  run.lose(100, "a");
  for (const id of ["x", "y", "z"]) run.bind(220, id, "b");
  expect(run.end(300).figures).toMatchObject({ recoveryTime: 120, recoveryNoticing: 0 });
});

test("a Job that fails for its lost pods has not recovered, and is named", () => {
  const run = running({ controller: "Job" }, [{ figure: "recoveryTime", max: 30 }]);
  run.notice(100, "a");
  run.ended(101, "p", "evicted");
  for (const id of ["q", "r"]) run.ended(102, id, "deleted");
  run.emit(103, "job-failed", { workload: "app", job: "app", reason: "BackoffLimitExceeded" });
  run.want(103, 0);
  const { lowerBounds, thresholds, summary } = run.end(300);
  expect([lowerBounds.recoveryTime.value, thresholds[0].verdict]).toEqual([199, "missed"]);
  expect(summary).toContain("1 Job failed: app (BackoffLimitExceeded).");
});
