import { expect, test } from "vitest";
import { names, story } from "../../support/events.js";

/** Four nodes of 4 cores, each with a pod of 3. */
function full() {
  const run = story();
  run.step(0, "all");
  const start = (at, id, node, cpu, boundAt = at) => {
    run.emit(at, "load", { direction: "up", isObserved: true });
    run.pod(at, id, { workload: id, requests: { cpu } });
    if (boundAt > at) run.node(boundAt, node);
    run.bind(boundAt, id, node);
  };
  const stop = (at, id) => {
    run.emit(at, "load", { direction: "down", isObserved: true });
    run.emit(at, "pod-ended", { id, how: "deleted" });
  };
  for (const name of names("a", 4)) {
    run.node(0, name);
    start(0, `p-${name}`, name, 3);
  }
  const blip = (at) => (start(at, `tiny${at}`, "a0", 0.01), stop(at + 20, `tiny${at}`));
  return { ...run, start, stop, blip };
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
  for (const name of names("a", 4)) run.start(10, `q-${name}`, name, 0.9);
  for (const [index, name] of names("a", 3).entries()) run.stop(1000 * (index + 1), `q-${name}`);
  run.emit(3700, "node-gone", { name: "a0" });
  expect(run.end(4000).figures.scaleDown100).toBe(700);
});
