import { expect, test } from "vitest";
import { names, story } from "../../support/events.js";

/** Four nodes of 4 cores, each with a pod of 3. */
function full() {
  const run = story();
  const start = (at, id, node, cpu, boundAt = at) => {
    run.emit(at, "load", { direction: "up", seen: { workload: id, pods: 1 } });
    run.pod(at, id, { workload: id, requests: { cpu } });
    if (boundAt > at) run.node(boundAt, node);
    run.bind(boundAt, id, node);
  };
  const stop = (at, id) => {
    run.emit(at, "load", { direction: "down", seen: { workload: id, pods: 1 } });
    run.emit(at, "pod-ended", { id, how: "deleted" });
  };
  const settle = (id, node, cpu) => (
    run.pod(0, id, { workload: id, requests: { cpu } }),
    run.bind(0, id, node)
  );
  run.step(0, "all");
  for (const name of names("a", 4)) {
    run.node(0, name);
    settle(`p-${name}`, name, 3);
  }
  const blip = (at) => (start(at, `tiny${at}`, "a0", 1), stop(at + 20, `tiny${at}`));
  return { ...run, settle, start, stop, blip };
}

test("a CronJob's small pods neither begin a scale-down early nor cut it short", () => {
  const run = full();
  for (const at of [100, 400, 700]) run.blip(at);
  run.stop(1000, "p-a3");
  for (const at of [1100, 1400]) run.blip(at);
  run.emit(1600, "node-gone", { name: "a3" });
  const { figures, lowerBounds } = run.end(2000);
  expect([figures.scaleDown100, figures.scaleUp100, lowerBounds]).toEqual([600, null, {}]);
});

test("each rise of an HPA's that needs a node is timed from itself", () => {
  const run = full();
  run.blip(50);
  run.start(100, "q", "b0", 3, 160);
  run.start(600, "r", "b1", 3, 650);
  expect(run.end(1000).figures.scaleUp100).toBe(60);
});

test("small falls begin a wave once they add up to half a node", () => {
  const run = full();
  for (const name of names("a", 4)) run.settle(`q-${name}`, name, 0.9);
  for (const [index, name] of names("a", 3).entries()) run.stop(1000 * (index + 1), `q-${name}`);
  run.emit(3700, "node-gone", { name: "a0" });
  expect(run.end(4000).figures.scaleDown100).toBe(700);
});

test("nodes that replace lost ones are not credited to a small pod that came meanwhile", () => {
  const run = full();
  run.emit(100, "node-gone", { name: "a3" });
  run.emit(150, "pod-ended", { id: "p-a3", how: "failed" });
  run.pod(150, "again", { workload: "p-a3", requests: { cpu: 3 } });
  run.blip(210);
  run.node(232, "b");
  run.bind(232, "again", "b");
  expect(run.end(400).figures).toMatchObject({ scaleUp100: null, scaleDown100: null, recoveryTime: 132 });
});

test("a node whose pods are still stopping is yet to go", () => {
  const run = full();
  run.stop(100, "p-a3");
  run.doom(200, "a3");
  run.emit(200, "node-gone", { name: "a3" });
  run.doom(300, "a2");
  run.emit(300, "pod-ended", { id: "p-a2", how: "evicted", isStopping: true });
  const { lowerBounds, summary } = run.end(500);
  expect(lowerBounds.scaleDown100.value).toBe(400);
  expect(summary).toContain(
    "The autoscaler removed 1 node, was still removing 1 and evicted 1 pod for that.",
  );
});

test("a fall in one workload does not end a rise whose pods still wait", () => {
  const run = full();
  run.emit(100, "load", { direction: "up", seen: { workload: "q", pods: 1 } });
  run.pod(100, "q", { workload: "q" });
  run.stop(130, "p-a0");
  run.node(190, "b");
  run.bind(190, "q", "b");
  const { figures, lowerBounds } = run.end(300);
  expect([figures.scaleUp100, lowerBounds]).toEqual([90, {}]);
});
