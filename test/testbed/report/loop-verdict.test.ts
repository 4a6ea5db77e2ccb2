import { expect, test } from "vitest";
import { parseComparison } from "../../../src/testbed/input/scenario/thresholds.js";
import { comparisonStory } from "../../../src/testbed/report/comparison-story.js";
import { judgePair } from "../../../src/testbed/report/comparison.js";
import { sweepStory } from "../../../src/testbed/report/sweep-story.js";
import { story } from "../../support/events.js";
import { ended, merged, sweepOf } from "../../support/sweeps.js";

/** Ten loops of about a second. `slower` is spent in findUnneeded, and `hidden` in no function. */
function runOf(
  autoscalerDigest,
  noise,
  { slower = 0, hidden = 0, starved = 0, measuresLoops = true, every = 10 } = {},
) {
  const run = story({ autoscalerDigest, measuresLoops });
  run.step(0, "load");
  run.node(0, "n");
  for (const source of ["provider", "autoscaler"]) run.emit(0, "metrics", { source, values: {} });
  const seconds = 1 + noise + slower + hidden;
  for (let at = every; at <= 100; at += every)
    run.emit(at, "metrics", {
      source: "autoscaler",
      values: { loops: 1, loopSeconds: seconds, autoscalerCpuSeconds: seconds / 2, starvedSeconds: starved },
      functionSeconds: { scaleUp: 0.6 + noise, findUnneeded: 0.3 + slower },
      memoryBytes: 2 ** 27,
    });
  return ended(run, 100);
}

async function sweepWith(digest, change = {}, base = {}) {
  const before = [0, 0.01, -0.01, 0].map((noise) => runOf("aaa", noise, base));
  const after = [0.01, 0, 0, -0.01].map((noise) => runOf(digest, noise, { ...base, ...change }));
  const result = await merged(sweepOf({ before, after }));
  return { result, verdict: sweepStory(result).verdict };
}

test("a sweep of builds leads with the loop, and names both builds and the function", async () => {
  const { result, verdict } = await sweepWith("bbb", { slower: 0.1 });
  expect(verdict.slice(0, 2)).toEqual([
    "Against before (build aaa), after (build bbb) has 10% more CPU time per loop: 0.55 s against 0.5 s, with a 95% interval of +8.2% to +11.8%.",
    "A loop's time changes in findUnneeded by +0.1 s (+0.1 s to +0.1 s).",
  ]);
  expect(result.variants[1]).toMatchObject({
    autoscalerDigest: "bbb",
    figures: { loops: { mean: 10 } },
    loopParts: { findUnneeded: { mean: expect.closeTo(0.4), difference: { verdict: "higher" } } },
  });
  expect(result.read("summary.md")).toMatch(/CPU time per loop \|[^]*findUnneeded \|[^]*#### Variants/);
});

test("a build against itself shows no difference, and names no function", async () => {
  const { verdict } = await sweepWith("aaa");
  expect(verdict[0]).toMatch(/^Against before, after shows no clear difference in CPU time per loop/);
  expect(verdict[1]).toMatch(/^In cost and for pods, no variant/);
});

test("a change outside the timed functions points to the profile", async () => {
  const { verdict } = await sweepWith("bbb", { hidden: -0.2 });
  expect(verdict[0]).toContain("has 20% less CPU time per loop");
  expect(verdict[1]).toContain("--profile");
});

test("on a starved machine, the CPU time stands and the functions' times are untrusted", async () => {
  const { verdict } = await sweepWith("bbb", { slower: 0.1, starved: 3 });
  expect(verdict[0]).not.toContain("untrusted");
  expect(verdict[1]).toContain("untrusted");
});

test("a build cannot pass a gate by adding cheap loops", async () => {
  const before = Array.from({ length: 3 }, () => runOf("aaa", 0));
  const after = Array.from({ length: 3 }, () => runOf("bbb", 0, { every: 5, hidden: -0.2 }));
  const limit = "loopCpuMean<=+5%";
  const result = await merged(sweepOf({ before, after }, { limits: [limit] }));
  expect(result.outcome).toBe("inconclusive");
  expect(sweepStory(result).verdict[1]).toMatch(/untrusted.*20 loops.*give 9.*took 8 s against 5 s/);
  expect(compared(before[0], after[0], limit).outcome).toBe("inconclusive");
});

test("a build that loops more often only as its loops are faster is trusted", () => {
  const { verdict } = compared(runOf("aaa", 3, { every: 5 }), runOf("bbb", 0, { every: 2 }));
  expect(verdict[0]).toContain("-75%");
  expect(verdict.join()).not.toContain("untrusted");
});

test("a sweep that does not ask about the loop says nothing of it", async () => {
  const { result, verdict } = await sweepWith("aaa", { slower: 0.1, starved: 3 }, { measuresLoops: false });
  expect(result.notes.join()).not.toContain("may be wrong");
  expect(verdict.join()).not.toContain("loop");
});

function compared(a, b, ...limits) {
  const gate = judgePair(a.result, b.result, limits.map(parseComparison));
  return comparisonStory(a.result, b.result, gate, ["a", "b"]);
}

test("a comparison leads with the loop if the builds differ, or a threshold is on it", () => {
  const plain = (digest, slower = 0) => runOf(digest, 0, { slower, measuresLoops: false });
  const { verdict, tables } = compared(plain("aaa"), plain("bbb", 0.2));
  expect(verdict.slice(0, 2)).toEqual([
    "In one run each, the CPU time per loop is 0.5 s for A (build aaa) and 0.6 s for B (build bbb), a difference of +20% that may be luck.",
    "The two runs also differ in loop time (mean) by +20% and loop time (p99) by +20%.",
  ]);
  expect(tables.slice(1, 4).map(({ id }) => id)).toEqual(["loop", "loop-parts", "figures"]);
  expect(compared(plain("aaa"), plain("aaa"), "loopMean<=+5%").verdict[0]).toContain("CPU time per loop");
  expect(compared(plain("aaa"), plain("aaa")).verdict[0]).toContain("costs the same");
});

test("a comparison of builds says how to get the loops that were left out", () => {
  const skipping = story({ autoscalerDigest: "bbb" });
  skipping.step(0, "load");
  skipping.emit(0, "metrics", { source: "autoscaler", values: {} });
  skipping.emit(10, "loops-paused", {});
  expect(compared(runOf("aaa", 0), ended(skipping, 100)).verdict[0]).toMatch(
    /cannot be compared.*--every-loop/,
  );
});

test("a profiled run does not pass a gate against one that was not", () => {
  const plain = runOf("aaa", 0);
  const profiled = { result: { ...plain.result, autoscalerFlags: ["--profiling"] } };
  const outcomes = [plain, profiled].map((first) => compared(first, profiled, "loopCpuMean<=+5%").outcome);
  expect(outcomes).toEqual(["inconclusive", "passed"]);
});
