import { cpSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { rebuildReport } from "../../src/api/report.js";
import { mergeSweeps } from "../../src/api/sweep.js";
import { figuresIn } from "../../src/testbed/judge/result/stored-figures.js";
import { readResult } from "../../src/testbed/report/files.js";
import { cli, scratch } from "../support/cli.js";

// These were written by the release afc1048, and must never change.
const sample = "test/fixtures/afc1048";
const json = (file) => JSON.parse(readFileSync(`${sample}/${file}`, "utf8"));

function copyOf(directory) {
  const out = scratch()();
  cpSync(`${sample}/${directory}`, out, { recursive: true });
  return out;
}

test("its result opens whole, with its doubts", async () => {
  const result = await readResult(`${sample}/run`);
  expect(result).toMatchObject(json("run/result.json"));
  expect(result.thresholds.map(({ verdict }) => verdict)).toEqual(["met", "inconclusive"]);
  const figureAt = figuresIn(result);
  expect([
    figureAt("cost").doubts.length,
    figureAt("podWaitMax", "phases.rise").doubts.length,
    figureAt("waitPerNewPod").kind,
  ]).toEqual([0, 1, "unseen"]);
});

test("its event log gives the same figures, decisions and timeline, with one doubt for its scaled clock", async () => {
  const { figures, workloads, groups, decisions, timeline, steps, thresholds, outcome } =
    json("run/result.json");
  const result = await rebuildReport(copyOf("run"));
  expect(result).toMatchObject({
    figures,
    workloads,
    groups,
    decisions,
    timeline,
    steps,
    thresholds: thresholds.map((each) => ({ ...each, trusted: false })),
    outcome,
    fidelity: { notes: [expect.stringMatching(/^This run divided its timers by 20/)] },
  });
  expect(result.figures.waitPerNewPod).toBe(figures.podWaitMean);
});

test("its sweep directory merges to the same means and differences", async () => {
  const { outcome, seeds, spanSeconds, variants, runs, thresholds } = json("sweep/sweep.json");
  const result = await mergeSweeps([`${sample}/sweep`], { out: scratch()() });
  expect(result).toMatchObject({ outcome, seeds, spanSeconds, variants, runs });
  expect(result.thresholds).toMatchObject(
    thresholds.map(({ variant, title, met, trusted }) => ({ variant, title, met, trusted })),
  );
});

test("its sweep is resumed in place, with no run repeated", async () => {
  const out = copyOf("sweep");
  expect(await cli(["sweep", `${out}/scenario.yaml`, "--out", out])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining("4 runs, 4 of them done"),
  });
});

test("in its results, the wait of pods that were never bound is a lower bound", async () => {
  const result = await readResult(`${sample}/run`);
  const kindWith = (podsNeverBound) =>
    figuresIn({ ...result, figures: { ...result.figures, podsNeverBound } })("podWaitMean").kind;
  expect([kindWith(0), kindWith(1)]).toEqual(["value", "at-least"]);
});
