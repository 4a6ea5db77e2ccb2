import { expect, test } from "vitest";
import { keys } from "../../../src/cloud/config/keys.js";
import { story } from "../../support/events.js";

/** Half an hour in which one pod waits a minute for its node. */
function runAt(speed, loopSeconds, more = (_run) => {}) {
  const run = story({
    speed,
    thresholds: [
      { figure: "podWaitMean", max: 100 },
      { figure: "cost", max: 9 },
    ],
  });
  run.emit(0, "metrics", { source: "autoscaler", values: {} });
  run.step(0, "load", "up");
  run.pod(0, "p");
  run.node(60, "n");
  run.bind(60, "p", "n");
  more(run);
  run.emit(1800, "metrics", { source: "autoscaler", values: { loops: 100, loopSeconds: 100 * loopSeconds } });
  return run.end(1800);
}

test("quick loops at a modest speed, and slow ones at speed 1, are trusted", () => {
  for (const result of [runAt(4, 0.1), runAt(1, 15)])
    expect(result.fidelity).toEqual({ trusted: true, notes: [], figures: [] });
});

test("loops that overrun put the waits in doubt but not the cost, and a slower speed is suggested", () => {
  const { fidelity, thresholds } = runAt(60, 0.3);
  expect(fidelity.figures).toEqual(
    expect.arrayContaining(["podWaitMean", "podWaitP90", "scaleUp100", "loops"]),
  );
  expect(thresholds.map(({ trusted }) => trusted)).toEqual([false, true]);
  expect(fidelity.notes.join(" ")).toContain("A loop took 18 s of simulated time");
  expect(runAt(fidelity.suggestedSpeed, 0.3).fidelity.figures).not.toContain("podWaitMean");
});

test("a late load is doubted at any speed, and a timer that cannot be scaled only above 1", () => {
  expect(runAt(1, 0.1, (run) => run.emit(90, "lag", { seconds: 40 })).fidelity.notes).toEqual([
    "The load came up to 40 s late. Run it again on a machine that is less busy.",
  ]);
  const fail = (run) => run.emit(90, "metrics", { source: "provider", values: { "failedLaunches web": 1 } });
  expect([runAt(1, 0.1, fail).fidelity.trusted, runAt(10, 0.1, fail).fidelity.suggestedSpeed]).toEqual([
    true,
    1,
  ]);
  const noticed = runAt(4, 0.1, (run) => {
    fail(run);
    run.emit(95, "decision", {
      channel: "event",
      kind: "failure",
      group: "web",
      reason: "STOCKOUT",
      message: "",
    });
  });
  expect(noticed.fidelity.trusted).toBe(true);
});

test("from speed 5, the longest of several waits and the time of a quick loop are doubted", () => {
  const another = (run) => run.pod(70, "q");
  expect([runAt(4, 0.1, another).fidelity.figures, runAt(5, 0.1, another).fidelity.figures]).toEqual([
    [],
    ["podWaitP99", "podWaitMax", "loopMean"],
  ]);
});

test("a burst of slow loops is doubted, in its own phase alone, however quick the others were", () => {
  const thresholds = ["calm", "storm"].map((name) => ({
    scope: `phases.${name}`,
    figure: "podWaitMean",
    max: 100,
  }));
  const run = story({ speed: 10, thresholds });
  run.emit(0, "metrics", { source: "autoscaler", values: {} });
  for (let at = 0; at < 7200; at += 10) {
    if (at % 3600 === 0) run.step(at, at ? "storm" : "calm", "up");
    if (at % 3600 === 100) run.pod(at, `p${at}`);
    if (at % 3600 === 160) run.node(at, `n${at}`);
    if (at % 3600 === 160) run.bind(at, `p${at - 60}`, `n${at}`);
    const loopSeconds = at > 3700 && at <= 3760 ? 0.9 : 0.02;
    run.emit(at + 1, "metrics", { source: "autoscaler", values: { loops: 1, loopSeconds } });
  }
  const result = run.end(7200);
  expect(result.thresholds.map(({ trusted }) => trusted)).toEqual([true, false]);
  expect(result.fidelity.figures.filter((name) => /^(cost|podWaitMean)$/.test(name))).toEqual([
    "podWaitMean",
  ]);
});

test("a gap is doubted in the phase that it fell in, and in one whose pods waited into it", () => {
  const thresholds = ["first", "second", "third", "last"].map((name) => ({
    scope: `phases.${name}`,
    figure: "podWaitMax",
    max: 500,
  }));
  const run = story({ thresholds });
  run.node(0, "n");
  for (const [index, name] of ["first", "second", "third", "last"].entries()) {
    run.step(index * 100, name);
    run.pod(index * 100, name);
    if (name !== "second") run.bind(index * 100 + 1, name, "n");
    if (name !== "third") continue;
    run.emit(220, "gap", { source: "pods", reason: "reset", since: 210 });
    run.emit(230, "gap-end", { source: "pods" });
    run.bind(230, "second", "n");
  }
  expect(run.end(400).thresholds.map(({ trusted }) => trusted)).toEqual([true, false, false, true]);
});

test("an autoscaler that stops looping puts in doubt all that comes after", () => {
  const thresholds = ["before", "after"].map((name) => ({ scope: `phases.${name}`, figure: "cost", max: 9 }));
  const run = story({ thresholds, autoscalerFlags: ["--v=2"] });
  run.emit(0, "metrics", { source: "autoscaler", values: {} });
  run.node(0, "n");
  run.step(0, "before");
  for (let at = 10; at <= 200; at += 10) {
    if (at === 100) run.step(at, "after");
    run.emit(at, "metrics", { source: "autoscaler", values: { loops: 1, loopSeconds: 0.1 } });
  }
  expect(run.end(600)).toMatchObject({
    thresholds: [{ trusted: true }, { trusted: false, verdict: "inconclusive" }],
    fidelity: {
      notes: [expect.stringContaining("The autoscaler stood still for 6 min 40 s, from 3 min 20 s.")],
    },
  });
});

test("a short stall in a long run spares its cost, and a paused runner is not blamed on the provider", () => {
  const { fidelity } = runAt(1, 0.1, (run) => {
    for (const program of ["runner", "provider"]) run.emit(106, "stall", { program, since: 100 });
  });
  expect(fidelity.figures.filter((name) => /^(cost|podWaitMean)$/.test(name))).toEqual(["podWaitMean"]);
  expect(fidelity.notes).toEqual([expect.stringMatching(/^The runner stood still for 6 s/)]);
});

test("an interruption at speed puts no earlier phase in doubt", () => {
  const run = story({
    speed: 3,
    thresholds: ["before", "after"].map((name) => ({
      scope: `phases.${name}`,
      figure: "podWaitMean",
      max: 100,
    })),
  });
  run.node(0, "n");
  for (const [at, name] of [
    [0, "before"],
    [100, "after"],
  ] as const) {
    run.step(at, name);
    run.pod(at, name);
    run.bind(at + 60, name, "n");
  }
  run.emit(170, "node-state", { name: "n", isReady: true, taints: [keys.noticeTaint], marks: {} });
  expect(run.end(200).thresholds.map(({ trusted }) => trusted)).toEqual([true, false]);
});
