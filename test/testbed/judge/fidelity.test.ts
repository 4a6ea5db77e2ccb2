import { expect, test } from "vitest";
import { historyOf } from "../../../src/testbed/judge/history/history.js";
import { readLog } from "../../../src/testbed/record/log-file.js";
import { Clock } from "../../../src/testbed/run/clock/clock.js";
import { followMetrics } from "../../../src/testbed/run/observe/metrics.js";
import { scratch } from "../../support/cli.js";
import { story } from "../../support/events.js";

/** Half an hour in which one pod waits a minute for its node. `loop` gives the sample of each of the autoscaler's loops. */
function halfHour(more = (_run) => {}, { loop = (_at): object => ({}), ...setUp } = {} as any) {
  const run = story({ thresholds: [{ figure: "cost", max: 9 }], ...setUp });
  run.emit(0, "metrics", { source: "autoscaler", values: {} });
  run.step(0, "load", "up");
  run.pod(0, "p");
  run.node(60, "n");
  run.bind(60, "p", "n");
  more(run);
  for (let at = 120; at <= 1800; at += 30) {
    if (at === 900) run.step(at, "later");
    run.emit(at, "metrics", { source: "autoscaler", values: { loops: 3, loopSeconds: 0.3 }, ...loop(at) });
  }
  return run.end(1800);
}

const slow = { values: { loops: 1, loopSeconds: 20 } };

test("quick loops are trusted", () => {
  expect(halfHour().fidelity).toEqual({ trusted: true, notes: [], figures: [] });
});

test.each(["real", "skipping"])(
  "on the %s clock, loops of 20 s against a scan of 10 s leave nothing to trust",
  (clock) => {
    expect(halfHour(undefined, { clock, loop: () => slow })).toMatchObject({
      thresholds: [{ verdict: "inconclusive" }],
      fidelity: {
        figures: expect.arrayContaining(["cost", "podWaitMean", "loopMean"]),
        notes: [
          expect.stringMatching(
            /^A loop of the autoscaler's took 20 s or more, and its scan interval is 10 s/,
          ),
        ],
      },
    });
  },
);

test("a slow loop is found by its bucket, among quick ones of the same sample", async () => {
  const run = story();
  const series = "cluster_autoscaler_function_duration_seconds";
  const replies = [
    "",
    `${series}_count{function="main"} 3\n${series}_sum{function="main"} 20.4\n` +
      Object.entries({ 0.1: 0, 9.85: 2, 14.8: 2, 22.2: 3, "+Inf": 3 })
        .map(
          ([le, count]) =>
            `${series}_bucket{function="main",le="${le}"} ${count}\n${series}_bucket{function="scaleUp",le="${le}"} 1`,
        )
        .join("\n"),
  ];
  const scrape = followMetrics(
    { clock: new Clock(), emit: (event) => run.emit(30, event.type, event) },
    "autoscaler",
    async () => `\ncluster_autoscaler_last_activity 1\n${replies.shift()}`,
  );
  await scrape();
  await scrape();
  expect(run.end(60).fidelity.notes).toEqual([expect.stringContaining("took 15 s or more")]);
});

test.each([
  [true, 19, true],
  [true, 0.1, false],
  [false, 19, false],
])(
  "with a simulated latency %s and %d s in the provider, loops of 20 s are trusted: %s",
  (hasLatency, providerSeconds, trusted) => {
    const loop = () => ({ values: { ...slow.values, providerSeconds } });
    expect(halfHour(undefined, { hasLatency, loop }).fidelity.trusted).toBe(trusted);
  },
);

test.each([
  [{ "config.simulation.calls.Refresh.latency": "3s" }, true],
  [{ "steps[0]": 'change the simulation: {"calls":{"Refresh":{"latency":"3s"}}}' }, true],
  [{ "steps[0]": "2 pods of latency" }, false],
])("an older log with the settings %j has a latency: %s", async (settings, hasLatency) => {
  const file = scratch({ log: JSON.stringify(story({ settings }).events[0]) });
  expect((await historyOf(readLog(file("log")))).run.hasLatency).toBe(hasLatency);
});

test("loops of 20 s are trusted under a scan of a minute", () => {
  const autoscalerFlags = ["--scan-interval=1m"];
  expect(halfHour(undefined, { autoscalerFlags, loop: () => slow }).fidelity.notes).toEqual([]);
});

test("a burst of slow loops puts no earlier phase in doubt, however quick the others were", () => {
  const thresholds = ["load", "later"].map((name) => ({ scope: `phases.${name}`, figure: "cost", max: 9 }));
  const loop = (at) => (at === 1200 ? slow : {});
  expect(halfHour(undefined, { thresholds, loop }).thresholds.map(({ trusted }) => trusted)).toEqual([
    true,
    false,
  ]);
});

test("a late load is doubted", () => {
  expect(halfHour((run) => run.emit(90, "lag", { seconds: 40 })).fidelity.notes).toEqual([
    "The load came up to 40 s late. Run it again on a machine that is less busy.",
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
  const { fidelity } = halfHour((run) => {
    for (const program of ["runner", "provider"]) run.emit(106, "stall", { program, since: 100 });
  });
  expect(fidelity.figures.filter((name) => /^(cost|podWaitMean)$/.test(name))).toEqual(["podWaitMean"]);
  expect(fidelity.notes).toEqual([expect.stringMatching(/^The runner stood still for 6 s/)]);
});

test.each([
  [true, "inconclusive"],
  [false, "passed"],
])("with strict %s, a run whose threshold rests on an untrusted figure is %s", (strict, outcome) => {
  const run = story({ strict, thresholds: [{ figure: "cost", max: 9 }] });
  run.node(0, "n");
  run.emit(10, "doubt", { note: "Something is off." });
  expect(run.end(100).outcome).toBe(outcome);
});

test.each([
  [1, true],
  [3, false],
])("after %i stalls of 4 s, a run is trusted: %s", (count, trusted) => {
  const run = story();
  run.node(0, "n");
  for (let index = 1; index <= count; index++)
    run.emit(100 * index + 4, "stall", { program: "scheduler", since: 100 * index });
  expect(run.end(400).fidelity.trusted).toBe(trusted);
});
