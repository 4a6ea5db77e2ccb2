import { expect, test } from "vitest";
import { keys } from "../../../src/cloud/config/keys.js";
import { groupFacts, names, story } from "../../support/events.js";

test("an early removal does not stretch a later scale-down, and waves are timed apart", () => {
  const run = story();
  run.step(1, "first", "up");
  for (const name of names("a", 10)) run.node(30, name);
  run.emit(60, "node-gone", { name: "a0" });
  run.step(600, "fall", "down");
  for (const name of names("a", 10)) run.emit(620, "node-gone", { name });
  run.step(1000, "second", "up");
  for (const name of names("b", 20)) run.node(1045, name);
  const { figures, phases } = run.end(1100);
  expect(figures).toMatchObject({ scaleDown100: 20, scaleUp100: 45 });
  expect(
    phases.map(({ name, start, end, figures: own }) => [name, start, end, own.scaleUp100, own.scaleDown100]),
  ).toEqual([
    ["first", 1, 600, 29, null],
    ["fall", 600, 1000, null, 20],
    ["second", 1000, 1100, 45, null],
  ]);
});

test("a scale-down that the run's end cuts short has no time for its last nodes", () => {
  const run = story();
  for (const name of names("a", 10)) run.node(0, name);
  run.step(1, "fall", "down");
  for (const name of names("a", 6)) run.emit(11, "node-gone", { name });
  const { figures, unmeasured } = run.end(20);
  expect([figures.scaleDown50, figures.scaleDown100, unmeasured.scaleDown100]).toEqual([
    10,
    null,
    "the empty nodes had not gone yet",
  ]);
});

test("the bound for all of a fall's nodes is no less than the time for half of them", () => {
  const run = busy(4);
  run.fall(100, names("a", 4));
  run.step(696, "rise", "up");
  run.remove(700, ["a0", "a1"]);
  const { figures, lowerBounds } = run.end(800);
  expect([figures.scaleDown50, lowerBounds.scaleDown100.value]).toEqual([600, 600]);
});

test("a stray removal long after the load has turned does not raise a fall's bound", () => {
  const run = busy(4);
  run.fall(100, names("a", 4));
  run.step(200, "rise", "up");
  for (const name of names("a", 4)) run.fill(201, name);
  for (const name of names("b", 10)) run.node(230, name);
  run.remove(3000, ["b9"]);
  expect(run.down(3600)).toEqual([100, true]);
});

test("a scale-down that never ended is not hidden by a later, quick one", () => {
  const run = story({ thresholds: [600, 3600].map((max) => ({ figure: "scaleDown100", max })) });
  run.node(0, "a");
  run.step(100, "fall", "down");
  run.step(3000, "rise", "up");
  run.pod(3000, "p");
  run.bind(3000, "p", "a");
  run.step(3100, "fall again", "down");
  run.emit(3100, "pod-ended", { id: "p", how: "deleted" });
  run.emit(3200, "node-gone", { name: "a" });
  expect(run.end(3300)).toMatchObject({
    thresholds: [{ verdict: "missed" }, { verdict: "inconclusive" }],
    figures: { scaleDown100: 2900 },
    lowerBounds: { scaleDown100: { value: 2900, reason: "the empty nodes had not gone yet" } },
  });
});

test("a scale-up that brought no node is not hidden by a later one, and one that is under way is a lower bound", () => {
  const run = story();
  run.step(0, "rise", "up");
  run.pod(0, "p");
  run.step(2900, "fall", "down");
  run.emit(2900, "pod-ended", { id: "p", how: "deleted" });
  run.step(3000, "rise again", "up");
  for (const id of ["q", "r"]) run.pod(3000, id);
  run.node(3100, "a");
  run.bind(3100, "q", "a");
  const { figures, phases, lowerBounds } = run.end(3110);
  expect([figures.scaleUp100, phases[2].figures.scaleUp100]).toEqual([2900, 100]);
  expect([lowerBounds.scaleUp100.value, lowerBounds["phases.rise again.scaleUp100"].value]).toEqual([
    2900, 100,
  ]);
  expect(lowerBounds.scaleUp100.reason).toBe("pods still waited for nodes");
});

test("replacements that wait after an interruption do not reopen a scale-up that had finished", () => {
  const run = story();
  run.step(0, "rise", "up");
  run.emit(0, "wanted", { workload: "app", count: 1 });
  run.pod(0, "p");
  run.node(60, "n");
  run.bind(60, "p", "n");
  run.emit(100, "node-gone", { name: "n" });
  run.pod(110, "q");
  const { figures, lowerBounds } = run.end(120);
  expect([figures.scaleUp100, lowerBounds.scaleUp100]).toEqual([60, undefined]);
});

function rise(run, at, workload, group, seconds) {
  run.step(at, `rise of ${workload}`, "up");
  run.emit(at, "wanted", { workload, count: 1 });
  run.pod(at, workload, { workload });
  run.node(at + seconds, `for-${workload}`, { group });
  run.bind(at + seconds, workload, `for-${workload}`);
}

test("a rise that follows a finished one is timed from its own start, and so is a fall", () => {
  const run = story({ groups: [groupFacts("web"), groupFacts("gpu")] });
  rise(run, 0, "app", "web", 60);
  rise(run, 300, "train", "gpu", 270);
  for (const [at, workload] of [
    [1000, "app"],
    [3000, "train"],
  ] as const) {
    run.step(at, `fall of ${workload}`, "down");
    run.emit(at, "wanted", { workload, count: 0 });
    run.emit(at, "pod-ended", { id: workload, how: "deleted" });
    run.emit(at + 610, "node-gone", { name: `for-${workload}` });
  }
  const { figures, groups } = run.end(4000);
  expect([figures.scaleUp100, groups.web.scaleUp100, groups.gpu.scaleUp100]).toEqual([270, 60, 270]);
  expect([figures.scaleDown100, groups.gpu.scaleDown100]).toEqual([610, 610]);
});

test("a node that replaces an interrupted one is no part of an earlier rise", () => {
  const run = story({ groups: [groupFacts("spot"), groupFacts("web")] });
  rise(run, 0, "app", "spot", 60);
  run.emit(900, "node-state", { name: "for-app", isReady: true, taints: [keys.noticeTaint], marks: {} });
  run.node(1000, "spare");
  run.emit(1020, "node-gone", { name: "for-app" });
  const { figures, groups } = run.end(1200);
  expect([figures.scaleUp100, groups.web.scaleUp100]).toEqual([60, null]);
});

function interrupt(run, at, name) {
  run.emit(at, "node-state", { name, isReady: true, taints: [keys.noticeTaint], marks: {} });
  run.emit(at, "node-gone", { name });
}

test("nodes that are interrupted are no part of an earlier fall", () => {
  const run = story({ groups: [groupFacts("web", { min: 5 })] });
  for (const name of names("a", 7)) run.node(0, name);
  run.step(100, "fall", "down");
  for (const name of ["a5", "a6"]) run.emit(700, "node-gone", { name });
  for (const name of names("a", 5)) interrupt(run, 30_000, name);
  const { figures, groups } = run.end(31_000);
  expect([figures.scaleDown50, figures.scaleDown100, groups.web.scaleDown100]).toEqual([600, 600, 600]);
});

test("nodes that are interrupted and replaced during a slow fall leave its times alone", () => {
  const run = story();
  for (const name of names("a", 4)) run.node(0, name);
  run.step(0, "fall", "down");
  for (const [index, name] of names("a", 4).entries()) {
    run.node(index * 1000 + 100, `new-${name}`);
    interrupt(run, index * 1000 + 100, name);
    run.emit(index * 1000 + 1000, "node-gone", { name: `new-${name}` });
  }
  expect(run.end(5000).figures).toMatchObject({ scaleDown50: 2000, scaleDown100: 4000 });
});

test("an interruption does not end a fall that is under way", () => {
  const run = story({ groups: [groupFacts("web", { min: 1 })] });
  for (const name of names("a", 3)) {
    run.node(0, name);
    run.pod(0, name);
    run.bind(0, name, name);
  }
  run.step(100, "fall", "down");
  interrupt(run, 200, "a0");
  run.step(300, "further", "down");
  run.emit(400, "pod-ended", { id: "a1", how: "deleted" });
  run.emit(1000, "node-gone", { name: "a1" });
  expect(run.end(2000).figures.scaleDown100).toBe(900);
});

/** Nodes a0, a1 and so on, each with a pod of its own name. */
function busy(count) {
  const run = story({ groups: [groupFacts("web"), groupFacts("od")] });
  const fill = (at, name, pod = name) => [run.pod(at, pod), run.bind(at, pod, name)];
  const taint = (at, name, ...taints) =>
    run.emit(at, "node-state", { name, isReady: true, taints, marks: {} });
  const each = (act) => (at, list) => list.forEach((name) => act(at, name));
  for (const name of names("a", count)) run.node(0, name);
  each(fill)(0, names("a", count));
  return {
    ...run,
    fill,
    taint,
    fall(at, list) {
      run.step(at, `fall at ${at}`, "down");
      for (const id of list) run.emit(at, "pod-ended", { id, how: "deleted" });
    },
    notice: each((at, name) => taint(at, name, keys.noticeTaint)),
    lose: each((at, name) => run.emit(at, "node-gone", { name })),
    remove: each((at, name) => {
      taint(at, name, "ToBeDeletedByClusterAutoscaler");
      run.emit(at, "node-gone", { name });
    }),
    /** The time of the last node down, and whether it is only a lower bound. */
    down(at) {
      const { figures, lowerBounds } = run.end(at);
      return [lowerBounds.scaleDown100?.value ?? figures.scaleDown100, "scaleDown100" in lowerBounds];
    },
  };
}

test.each([0, 1])(
  "empty nodes that were interrupted, after %i had been removed, leave a lower bound",
  (removed) => {
    const run = busy(10);
    const all = names("a", 10);
    run.fall(100, all);
    run.remove(700, all.slice(0, removed));
    run.notice(7180, all.slice(removed));
    for (const [index, name] of all.slice(removed).toReversed().entries())
      run.lose(index === 0 ? 7299 : 7300, [name]);
    expect(run.down(20_000)).toEqual([7200, true]);
  },
);

test("a fall whose only empty node was interrupted does not run on into the next", () => {
  const run = busy(3);
  run.fall(100, ["a0"]);
  run.notice(280, ["a0"]);
  run.lose(400, ["a0"]);
  run.fall(30_000, ["a1", "a2"]);
  run.remove(30_600, ["a1", "a2"]);
  expect(run.down(31_000)).toEqual([600, true]);
});

test("nodes that were lost before a fall do not tie a later rise's surplus to it", () => {
  const run = busy(2);
  for (const name of names("e", 3)) run.node(0, name);
  run.notice(80, names("e", 3));
  run.lose(200, names("e", 3));
  run.fall(1000, ["a0", "a1"]);
  run.remove(1600, ["a0", "a1"]);
  run.step(20_000, "rise", "up");
  for (const name of names("b", 3)) run.node(20_060, name);
  for (const name of names("b", 2)) run.fill(20_060, name);
  run.remove(20_660, ["b2"]);
  expect(run.down(21_000)).toEqual([600, false]);
});

test.each([
  ["in the same group", { group: "web" }],
  ["in another group", { group: "od" }],
  ["that never got Ready", { isReady: false }],
])("removing a surplus replacement %s is no part of an earlier fall", (_, replacement) => {
  const run = busy(3);
  run.fall(100, ["a0"]);
  run.remove(700, ["a0"]);
  run.notice(29_880, ["a1", "a2"]);
  run.lose(30_000, ["a1", "a2"]);
  run.node(30_060, "b0");
  run.fill(30_060, "b0");
  run.node(30_060, "b1", replacement);
  run.remove(30_720, ["b1"]);
  const { figures, groups, lowerBounds } = run.end(32_000);
  const unfinished = Object.keys(lowerBounds).filter((path) => path.includes("scale"));
  expect([figures.scaleDown100, groups.od.scaleDown100, unfinished]).toEqual([600, null, []]);
});

test("a node that the autoscaler removes during its notice is part of the fall", () => {
  const run = busy(4);
  run.fall(100, names("a", 4));
  run.remove(700, ["a0"]);
  run.notice(1250, ["a1", "a2", "a3"]);
  run.remove(1300, ["a1", "a2", "a3"]);
  expect(run.down(3000)).toEqual([1200, false]);
});

test.each([
  ["is empty", ["a0", "a1"]],
  ["is yet to be drained", ["a0"]],
])("a replacement that comes before its node goes does not hide the removal of one that %s", (_, emptied) => {
  const run = busy(3);
  run.fall(100, emptied);
  run.taint(110, "a1", "DeletionCandidateOfClusterAutoscaler");
  run.remove(700, ["a0"]);
  run.notice(800, ["a2"]);
  run.node(860, "b");
  run.lose(920, ["a2"]);
  run.fill(921, "b");
  run.remove(1900, ["a1"]);
  expect(run.down(3000)).toEqual([1800, false]);
});

test("a node that is emptied during its notice does not lengthen a fall", () => {
  const run = busy(2);
  run.fall(100, ["a0"]);
  run.notice(650, ["a1"]);
  run.emit(651, "pod-ended", { id: "a1", how: "evicted" });
  run.remove(700, ["a0"]);
  run.lose(770, ["a1"]);
  expect(run.down(3000)).toEqual([600, false]);
});

test("nodes that are lost during a rise do not hide those that come last", () => {
  const run = busy(2);
  run.notice(50, ["a0", "a1"]);
  run.step(100, "rise", "up");
  for (const id of names("b", 4)) run.pod(100, id, { workload: "new" });
  const come = (at, list) => list.forEach((name) => [run.bind(at, name, name), run.node(at + 0.5, name)]);
  come(159.5, ["b0", "b1"]);
  run.lose(170, ["a0", "a1"]);
  come(699.5, ["b2", "b3"]);
  run.node(5000, "replacement");
  const { figures, lowerBounds } = run.end(6000);
  expect([figures.scaleUp50, figures.scaleUp100, lowerBounds.scaleUp100]).toEqual([60, 600, undefined]);
});

test("short waits of later pods do not tie replacements to a rise", () => {
  const run = story();
  rise(run, 0, "app", "web", 60);
  interrupt(run, 900, "for-app");
  run.node(1000, "b");
  for (let at = 2000; at < 9000; at += 300) {
    run.pod(at, `job-${at}`, { workload: "cron" });
    run.bind(at + 1, `job-${at}`, "b");
  }
  expect(run.end(9000).figures.scaleUp100).toBe(60);
});

test("without an autoscaler, nodes that come back after an interruption are no part of a rise", () => {
  const run = story({ hasAutoscaler: false });
  for (const name of names("a", 5)) run.node(0, name);
  run.step(100, "rise", "up");
  run.node(160, "b");
  for (const name of names("a", 5)) interrupt(run, 5000, name);
  for (const name of names("c", 5)) run.node(5060, name);
  expect(run.end(6000).figures.scaleUp100).toBe(60);
});

test.each([
  [20, 3480, undefined],
  [3, 420, 420],
])(
  "a loss early in a ramp up that gets %i of its 20 nodes does not drop the rest of it",
  (count, ...expected) => {
    const run = busy(1);
    run.step(100, "ramp", "up");
    for (const [index, name] of names("b", 20).entries()) {
      const at = 100 + index * 180;
      run.emit(at, "wanted", { workload: "ramp", count: index + 1 });
      run.pod(at, name, { workload: "ramp" });
      if (index >= count) continue;
      run.node(at + 60, name);
      run.bind(at + 60, name, name);
      if (index === 0) interrupt(run, at + 100, "a0");
    }
    const { figures, lowerBounds } = run.end(5000);
    expect([figures.scaleUp100, lowerBounds.scaleUp100?.value]).toEqual(expected);
  },
);

test("a loss early in a ramp down does not drop the rest of it", () => {
  const run = busy(11);
  run.emit(0, "wanted", { workload: "app", count: 11 });
  run.step(100, "ramp", "down");
  for (const [index, name] of names("a", 10).entries()) {
    const at = 100 + index * 900;
    run.emit(at, "wanted", { workload: "app", count: 10 - index });
    run.emit(at, "pod-ended", { id: name, how: "deleted" });
    run.remove(at + 610, [name]);
    if (index === 0) interrupt(run, at + 700, "a10");
  }
  expect(run.down(12_000)).toEqual([8710, false]);
});

test("the replacement of a node that was lost just before a fall undoes no removal", () => {
  const run = busy(3);
  interrupt(run, 920, "a2");
  run.fall(1000, ["a0", "a1"]);
  run.remove(1600, ["a0"]);
  run.node(1700, "b");
  run.fill(1701, "b");
  run.remove(2400, ["a1"]);
  expect(run.down(6000)).toEqual([1400, false]);
});

test("a late replacement of a node that was lost before a rise is no part of it", () => {
  const run = busy(1);
  interrupt(run, 920, "a0");
  run.pod(980, "replacement");
  rise(run, 9000, "new", "web", 60);
  run.node(15_000, "b");
  run.bind(15_000, "replacement", "b");
  expect(run.end(16_000).figures.scaleUp100).toBe(60);
});

test.each([3000, 30_000])("a fall that freed no node takes no time from a replacement at %i s", (at) => {
  const run = busy(3);
  run.fall(100, []);
  interrupt(run, 620, "a0");
  interrupt(run, at, "a1");
  run.node(at + 120, "b");
  run.fill(at + 121, "b");
  run.node(30_200, "surplus");
  run.remove(30_800, ["surplus"]);
  expect(run.end(32_000).unmeasured.scaleDown100).toBe("no node went");
});

test("nodes that scaleGroup takes from under their pods are its fall", () => {
  const run = busy(2);
  run.fall(100, []);
  run.lose(130, ["a0"]);
  run.lose(160, ["a1"]);
  expect(run.down(1000)).toEqual([60, false]);
});
