import { expect, test } from "vitest";
import { keys } from "../../../src/cloud/config/keys.js";
import { groupFacts, story } from "../../support/events.js";

const names = (prefix, count) => Array.from({ length: count }, (_, index) => prefix + index);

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

test("a scale-down that never ended is not hidden by a later, quick one", () => {
  const run = story({ thresholds: [600, 3600].map((max) => ({ figure: "scaleDown100", max })) });
  run.node(0, "a");
  run.step(100, "fall", "down");
  run.step(3000, "rise", "up");
  run.pod(3000, "p");
  run.bind(3000, "p", "a");
  run.step(3100, "fall again", "down");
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
    interrupt(run, index * 1000 + 100, name);
    run.node(index * 1000 + 200, `new-${name}`);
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
