import { expect, test } from "vitest";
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
    "The load came up to 40 s late.",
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
