import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { rebuildReport } from "../../src/api/report.js";
import { mergeSweeps } from "../../src/api/sweep.js";
import { configOf } from "../../src/cloud/config/input.js";
import { loadScenario } from "../../src/testbed/input/scenario/scenario.js";
import { figuresIn } from "../../src/testbed/judge/result/stored-figures.js";
import { readResult } from "../../src/testbed/report/files.js";
import { cli, scratch } from "../support/cli.js";

// Each folder was written by the release that it is named after, and must never change.
const fixtures = "test/fixtures";

/** The scale times and the provider's part of a loop have been defined anew since, and booting is no longer free. */
const json = (file) =>
  JSON.parse(readFileSync(`${fixtures}/${file}`, "utf8"), (key, value) =>
    /scale(Up|Down)\d+$|^cost(PerHour)?$|^loopProviderMean$/.test(key)
      ? undefined
      : key === "loopMean" && typeof value === "number"
        ? expect.closeTo(value, 12)
        : value,
  );

function copyOf(directory) {
  const out = scratch()();
  cpSync(`${fixtures}/${directory}`, out, { recursive: true });
  return out;
}

describe.each(["afc1048", "55d4223"])("of the release %s", (release) => {
  test("a result opens whole", async () => {
    const stored = JSON.parse(readFileSync(`${fixtures}/${release}/run/result.json`, "utf8"));
    expect(await readResult(`${fixtures}/${release}/run`)).toMatchObject(stored);
  });

  test("an event log gives the same figures, decisions and timeline", async () => {
    const { figures, workloads, groups, decisions, timeline, steps, faults, outcome } = json(
      `${release}/run/result.json`,
    );
    const stored = { figures, workloads, groups, decisions, timeline, steps, faults, outcome };
    expect(await rebuildReport(copyOf(`${release}/run`))).toMatchObject(stored);
  });

  test("an event log gives the same cost, and that of booting on top", async () => {
    const stored = await readResult(`${fixtures}/${release}/run`);
    const { figures, spending } = await rebuildReport(copyOf(`${release}/run`));
    const booting = spending!.find(({ use }) => use === "booting")!.cost;
    expect(figures.cost! - booting).toBeCloseTo(stored.figures.cost!, 6);
  });

  test("a sweep's directory merges to the same means and differences", async () => {
    const { outcome, seeds, spanSeconds, variants, runs, thresholds } = json(`${release}/sweep/sweep.json`);
    const result = await mergeSweeps([`${fixtures}/${release}/sweep`], { out: scratch()() });
    // The reason why a figure is unseen is prose, which may be reworded.
    for (const { unmeasured: unseen = {} } of variants)
      for (const name of Object.keys(unseen)) unseen[name] = expect.any(String);
    expect(result).toMatchObject({ outcome, seeds, spanSeconds, variants, runs });
    expect(result.thresholds).toMatchObject(
      thresholds.map(({ variant, title, met, trusted }) => ({ variant, title, met, trusted })),
    );
  });

  test("a sweep is resumed in place, with no run repeated", async () => {
    const out = copyOf(`${release}/sweep`);
    expect(await cli(["sweep", `${out}/scenario.yaml`, "--out", out])).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining("4 runs, 4 of them done"),
    });
  });
});

test("a result of afc1048 keeps its doubts, and the wait of its unbound pods is a lower bound", async () => {
  const result = await readResult(`${fixtures}/afc1048/run`);
  expect(result.thresholds.map(({ verdict }) => verdict)).toEqual(["met", "inconclusive"]);
  const figureAt = figuresIn(result);
  expect([
    figureAt("cost").doubts.length,
    figureAt("podWaitMax", "phases.rise").doubts.length,
    figureAt("waitPerNewPod").kind,
  ]).toEqual([1, 2, "unseen"]);
  const kindWith = (podsNeverBound) =>
    figuresIn({ ...result, figures: { ...result.figures, podsNeverBound } })("podWaitMean").kind;
  expect([kindWith(0), kindWith(1)]).toEqual(["value", "at-least"]);
});

test("the log of a run with divided timers has one doubt, over all its figures", async () => {
  const { clock, speed, fidelity, thresholds, figures } = await rebuildReport(copyOf("afc1048/run"));
  expect([clock?.kind, speed, fidelity.notes]).toEqual([
    "scaled",
    20,
    [expect.stringMatching(/^This run divided its timers by 20/)],
  ]);
  expect(thresholds.map(({ verdict }) => verdict)).toEqual(["inconclusive", "inconclusive"]);
  expect(figures.waitPerNewPod).toBe(figures.podWaitMean);
});

test.each(["run", "run/result.json"])(
  "compare trusts no figure of a stored %s with divided timers",
  async (path) => {
    const run = `${fixtures}/afc1048/${path}`;
    expect(
      await cli(["compare", run, run, "--threshold", "cost<=+5%", "--strict", "--out", scratch()()]),
    ).toMatchObject({
      exitCode: 4,
      stdout: expect.stringContaining("This run divided its timers by 20"),
    });
  },
);

test("compare judges a stored directory by today's definitions", async () => {
  const run = `${fixtures}/55d4223/run`;
  const { stdout } = await cli(["compare", run, `${run}/result.json`, "-o", "json", "--out", scratch()()]);
  const [today, stored] = JSON.parse(stdout).differences.find(
    ({ figure }) => figure === "scaleDown100",
  ).figures;
  expect(today).toEqual(figuresIn(await rebuildReport(copyOf("55d4223/run")))("scaleDown100"));
  expect(today).not.toEqual(stored);
});

test("compare takes the stored result of a run whose log is lost", async () => {
  const run = copyOf("55d4223/run");
  writeFileSync(`${run}/events.jsonl`, "");
  expect(
    await cli(["compare", run, run, "--threshold", "cost<=+1%", "--strict", "--out", run]),
  ).toMatchObject({ exitCode: 0 });
});

test("a log of 55d4223 keeps its failed launches, its Job's completions and its trust", async () => {
  const { figures, phases, thresholds, fidelity, outages } = json("55d4223/run/result.json");
  expect([figures.failedLaunches, figures.interruptions].map(Math.sign)).toEqual([1, 1]);
  expect(await rebuildReport(copyOf("55d4223/run"))).toMatchObject({
    phases,
    thresholds: thresholds.map((each) => (each.figure === "cost" ? { verdict: each.verdict } : each)),
    fidelity,
    outages,
  });
});

test("a values gate of 55d4223 that started no lab still merges, and passes", async () => {
  const result = await mergeSweeps([`${fixtures}/55d4223/gate`], { out: scratch()() });
  expect(result).toMatchObject({ outcome: "passed", seeds: [], runs: [] });
});

test("an import of 55d4223 loads with its prices, its placement and the cluster's nodes", async () => {
  const { input, steps } = await loadScenario(`${fixtures}/55d4223/import/scenario.yaml`);
  const [, place, history] = steps as any[];
  expect(configOf(input!).groups.map(({ id, offerings }) => [id, offerings[0].pricePerHour])).toEqual([
    ["batch", 0.184],
    ["web", 0.184],
  ]);
  expect(place.task.nodes.map(({ name, zone, pods }) => [name, zone, pods[0]?.count])).toEqual([
    ["batch-1", "a", 1],
    ["batch-0", "a", 1],
    ["batch-earlier-1", "a", undefined],
    ["web-0", "a", 2],
    ["web-1", "b", 2],
  ]);
  expect(history.observed.counts.map(({ group, points }) => `${group} ${points.join(" ")}`)).toEqual([
    "batch 0,3",
    "web 0,2 120,3",
  ]);
});
