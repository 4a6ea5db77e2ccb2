import { expect, test } from "vitest";
import { keys } from "../../../src/cloud/config/keys.js";
import { groupFacts, names, story } from "../../support/events.js";

/** A run with the groups web and gpu, in which each node has one pod of its own name. */
function cluster(options = {}) {
  const run = story({ groups: [groupFacts("web"), groupFacts("gpu")], ...options });
  return {
    ...run,
    rise(at, pods) {
      run.step(at, `rise at ${at}`, "up");
      for (const id of pods) run.pod(at, id);
    },
    come(at, nodes, group = "web") {
      for (const name of nodes) run.node(at, name, { group });
      for (const name of nodes) run.bind(at, name, name);
    },
    fall(at, pods) {
      run.step(at, `fall at ${at}`, "down");
      for (const id of pods) run.emit(at, "pod-ended", { id, how: "deleted" });
    },
    go: (at, nodes) => nodes.forEach((name) => run.emit(at, "node-gone", { name })),
    interrupt(at, name) {
      run.emit(at, "node-state", { name, isReady: true, taints: [keys.noticeTaint], marks: {} });
      run.emit(at + 30, "node-gone", { name });
    },
  };
}

const ten = names("a", 10);

function withTen(options = {}) {
  const run = cluster(options);
  run.rise(0, ten);
  run.come(60, ten.slice(0, 5));
  run.come(90, ten.slice(5));
  return run;
}

test("each phase is timed from its own step, and the run and each group take their slowest", () => {
  const run = withTen();
  run.rise(300, ["g"]);
  run.come(570, ["g"], "gpu");
  run.fall(1000, ten);
  run.go(1600, ten.slice(0, 9));
  run.go(1700, ten.slice(9));
  const { figures, phases, groups, lowerBounds } = run.end(2000);
  expect(
    phases.map(({ figures: own }) => [own.scaleUp50, own.scaleUp100, own.scaleDown90, own.scaleDown100]),
  ).toEqual([
    [60, 90, null, null],
    [270, 270, null, null],
    [null, null, 600, 700],
  ]);
  expect([figures.scaleUp100, groups.web.scaleUp100, groups.gpu.scaleUp100]).toEqual([270, 90, 270]);
  expect([groups.gpu.scaleDown100, lowerBounds]).toEqual([null, {}]);
});

test("a node that goes during a rise is no part of the next fall", () => {
  const run = withTen();
  run.go(200, ["a0"]);
  run.fall(600, ten);
  run.go(620, ten.slice(1));
  expect(run.end(700).figures).toMatchObject({ scaleUp100: 90, scaleDown100: 20 });
});

test.each([
  ["a second rise", (run) => run.rise(1, ["b"]), ["a", "b"]],
  ["a named step", (run) => run.step(1, "watch"), ["a"]],
])("the timing of a rise whose pods still wait goes on through %s", (_, next, nodes) => {
  const run = cluster();
  run.rise(0, ["a"]);
  next(run);
  run.come(60, nodes);
  const { figures, lowerBounds } = run.end(100);
  expect([figures.scaleUp100, lowerBounds.scaleUp100]).toEqual([60, undefined]);
  expect(lowerBounds["phases.rise at 0.scaleUp100"].value).toBe(1);
});

test("a fall that the run's end cuts short has no time for its last nodes", () => {
  const run = withTen();
  run.fall(100, ten);
  run.go(110, ten.slice(0, 6));
  const { figures, lowerBounds } = run.end(120);
  expect([figures.scaleDown50, figures.scaleDown100]).toEqual([10, null]);
  expect(lowerBounds.scaleDown100).toEqual({ value: 20, reason: "the empty nodes had not gone yet" });
});

test("the empty nodes of a group's minimum are not waited for", () => {
  const run = withTen({ groups: [groupFacts("web", { min: 4 })] });
  run.fall(100, ten);
  run.go(700, ten.slice(4));
  expect(run.end(3000)).toMatchObject({ figures: { scaleDown100: 600 }, lowerBounds: {} });
});

test("a node whose pods are still stopping is yet to go", () => {
  const run = withTen();
  run.fall(100, ["a0"]);
  run.doom(200, "a0");
  run.go(200, ["a0"]);
  run.doom(300, "a1");
  run.emit(300, "pod-ended", { id: "a1", how: "evicted", isStopping: true });
  const { lowerBounds, summary } = run.end(500);
  expect(lowerBounds.scaleDown100.value).toBe(400);
  expect(summary).toContain(
    "The autoscaler removed 1 node, was still removing 1 and evicted 1 pod for that.",
  );
});

test("a fall that never ended is not hidden by a later, quick one", () => {
  const run = withTen({ thresholds: [600, 3600].map((max) => ({ figure: "scaleDown100", max })) });
  run.fall(100, ["a0"]);
  run.rise(3000, ["p"]);
  run.bind(3000, "p", "a0");
  run.fall(3100, ["p"]);
  run.go(3200, ["a0"]);
  expect(run.end(3300)).toMatchObject({
    thresholds: [{ verdict: "missed" }, { verdict: "inconclusive" }],
    lowerBounds: { scaleDown100: { value: 2900 } },
  });
});

test("a rise that brought no node is not hidden by a later one, and one that is under way is a lower bound", () => {
  const run = cluster();
  run.rise(0, ["p"]);
  run.fall(2900, ["p"]);
  run.rise(3000, ["q", "r"]);
  run.come(3100, ["q"]);
  const { lowerBounds } = run.end(3110);
  expect([lowerBounds.scaleUp100.value, lowerBounds["phases.rise at 3000.scaleUp100"].value]).toEqual([
    2900, 100,
  ]);
});

test("an interruption in a later phase changes no time", () => {
  const run = withTen();
  run.step(200, "loss");
  run.interrupt(200, "a0");
  run.pod(260, "again");
  run.come(400, ["again"]);
  const { figures, lowerBounds } = run.end(500);
  expect([figures.scaleUp100, figures.scaleDown100, lowerBounds.scaleUp100]).toEqual([90, null, undefined]);
});

const byHpa = (run, at, direction) => run.emit(at, "load", { direction, seen: { workload: "app", pods: 1 } });

test.each([
  ["nodes were interrupted", (run) => run.interrupt(200, "a0")],
  ["something other than a step raised the load", (run) => byHpa(run, 200, "up")],
  ["the load also turned", (run) => run.emit(200, "load", { direction: "down" })],
])("a phase in which %s has no time, and makes the run's a lower bound", (reason, disturb) => {
  const run = withTen({ thresholds: [{ figure: "scaleUp100", max: 100 }] });
  disturb(run);
  run.rise(1000, ["b"]);
  run.come(1020, ["b"]);
  const { unmeasured, lowerBounds, thresholds } = run.end(2000);
  expect(unmeasured["phases.rise at 0.scaleUp100"]).toBe(`in the phase "rise at 0" ${reason}`);
  expect([lowerBounds.scaleUp100.value, thresholds[0].verdict]).toEqual([20, "inconclusive"]);
});

test("a fall is followed through a named step that comes before any node is empty", () => {
  const run = withTen();
  run.fall(100, ["a0"]);
  run.go(400, ["a0"]);
  run.fall(1000, []);
  run.step(1000.1, "night");
  run.emit(1001, "pod-ended", { id: "a1", how: "deleted" });
  run.go(2800, ["a1"]);
  const { figures, lowerBounds } = run.end(3000);
  expect([figures.scaleDown100, lowerBounds]).toEqual([1800, {}]);
});

test.each([
  ["a rise", (run) => run.rise(1000.1, [])],
  ["an interruption", (run) => [run.step(1000.1, "loss"), run.interrupt(1001, "a9")]],
])("a fall that %s cuts off before any node is empty is not hidden by an earlier, quick one", (_, cutOff) => {
  const run = withTen();
  run.fall(100, ["a0"]);
  run.go(400, ["a0"]);
  run.fall(1000, []);
  cutOff(run);
  run.emit(1100, "pod-ended", { id: "a1", how: "deleted" });
  run.go(2800, ["a1"]);
  expect(run.end(3000).lowerBounds.scaleDown100.value).toBe(300);
});

test("nodes that an HPA brings in a later phase make the run's time a lower bound", () => {
  const run = withTen({ thresholds: [{ figure: "scaleUp100", max: 100 }] });
  run.step(1000, "traffic");
  byHpa(run, 1010, "up");
  run.pod(1010, "b");
  run.come(1900, ["b"]);
  expect(run.end(2000).thresholds).toMatchObject([{ value: 90, verdict: "inconclusive" }]);
});

test("a pod that has been pending from before holds no rise open", () => {
  const run = cluster();
  run.pod(0, "stuck", { workload: "huge" });
  run.rise(10, ["a"]);
  run.come(80, ["a"]);
  run.rise(200, ["b"]);
  run.come(260, ["b"]);
  const { figures, lowerBounds } = run.end(600);
  expect([figures.scaleUp100, Object.keys(lowerBounds).filter((path) => path.includes("scale"))]).toEqual([
    70,
    [],
  ]);
});

test("a group is timed from the step that needed its nodes, while another group's pods wait", () => {
  const run = cluster();
  run.rise(0, ["a", "stuck"]);
  run.come(60, ["a"]);
  run.rise(200, ["g"]);
  run.come(280, ["g"], "gpu");
  const { lowerBounds } = run.end(600);
  expect(["web", "gpu"].map((id) => lowerBounds[`groups.${id}.scaleUp100`])).toEqual(
    [60, 80].map((value) => ({ value, reason: "some pods never got a node" })),
  );
});

test("a group's time is final if the pods that waited went to another group", () => {
  const run = cluster();
  run.rise(0, ["a", "g"]);
  run.come(60, ["a"]);
  run.rise(200, ["h"]);
  run.come(300, ["g", "h"], "gpu");
  const { groups, lowerBounds } = run.end(600);
  expect([groups.web.scaleUp100, lowerBounds["groups.web.scaleUp100"]]).toEqual([60, undefined]);
});

test("a rise that preempts is unfinished while the preempted pod's replacement waits", () => {
  const run = withTen();
  run.rise(200, ["urgent"]);
  run.emit(201, "pod-ended", { id: "a0", how: "preempted" });
  run.bind(201, "urgent", "a0");
  run.pod(202, "again");
  expect(run.end(3000).lowerBounds.scaleUp100.value).toBe(2800);
});

test.each([
  ["a drain", (run) => run.emit(1000, "pod-ended", { id: "a0", how: "evicted" })],
  ["an interruption", (run) => run.interrupt(1000, "a0")],
])("a rise that is met, or needed no node, is not lengthened by %s in a later phase", (_, displace) => {
  const run = withTen();
  run.rise(200, ["small"]);
  run.bind(201, "small", "a1");
  run.step(1000, "later");
  displace(run);
  run.pod(1040, "again");
  run.come(1100, ["again"]);
  const { figures, lowerBounds } = run.end(2000);
  expect([figures.scaleUp100, lowerBounds.scaleUp100]).toEqual([90, undefined]);
});

test("a group whose nodes come after the load has turned has a lower bound", () => {
  const run = cluster();
  run.rise(0, ["g"]);
  run.fall(20, []);
  run.come(85, ["g"], "gpu");
  expect(run.end(200).lowerBounds["groups.gpu.scaleUp100"].value).toBe(20);
});

test("the end of a Job leaves its rise a time", () => {
  const run = withTen();
  byHpa(run, 200, "down");
  expect(run.end(300).figures.scaleUp100).toBe(90);
});

test("under an HPA alone there are no scale times", () => {
  const run = cluster();
  run.step(0, "traffic");
  byHpa(run, 100, "up");
  run.pod(100, "a");
  run.come(160, ["a"]);
  expect(run.end(300)).toMatchObject({
    figures: { scaleUp100: null, podWaitMax: 60 },
    unmeasured: { scaleUp100: "no step raised the load" },
  });
});

test("without an autoscaler, the nodes of a step are timed until they are Ready, and may go from under their pods", () => {
  const run = cluster({ hasAutoscaler: false });
  run.rise(0, ["a"]);
  run.node(10, "a", { isReady: false });
  run.emit(25, "node-state", { name: "a", isReady: true, taints: [], marks: {} });
  run.bind(25, "a", "a");
  run.fall(100, []);
  run.go(130, ["a"]);
  expect(run.end(200).figures).toMatchObject({ scaleUp100: 25, scaleDown100: 30 });
});
