import { expect, test } from "vitest";
import { conclusionOf } from "../../../src/testbed/report/sweep-conclusion.js";
import { describePodsPrice } from "../../../src/testbed/report/trade-off.js";
import { story } from "../../support/events.js";
import { ended, merged, sweepOf } from "../../support/sweeps.js";

/** One node, which costs $13.14 a month for each second of the 200, and one pod that is done before it goes. */
function runOf(nodeSeconds, wait: number | null = 10, isBlind = false) {
  const run = story();
  run.step(0, "load", "up");
  run.pod(0, "p");
  run.node(0, "n");
  if (wait !== null) run.bind(wait, "p", "n");
  if (isBlind) run.emit(45, "gap", { source: "nodes", reason: "reset", since: 35 });
  if (isBlind) run.emit(45, "gap-end", { source: "nodes" });
  if (wait !== null) run.emit(49, "pod-ended", { id: "p", how: "succeeded" });
  run.emit(nodeSeconds, "node-gone", { name: "n" });
  return ended(run, 200);
}
const three = (seconds, wait?, isBlind?) => [0, 1, 2].map((luck) => runOf(seconds + luck, wait, isBlind));

test("a doubt about the baseline's pods is in the conclusion", async () => {
  const result = await merged(sweepOf({ base: three(100, 30), low: three(80) }));
  result.variants[0].figures.waitPerNewPod.doubts.push("A watch was broken.");
  expect(conclusionOf(result).join(" ")).toContain("The figures for pods are untrusted");
});

test.each<any>([
  [
    "the cheapest",
    { mid: three(90), low: three(80, 20) },
    /^Against the baseline \(base\), low costs 19.8% less.*wait per new pod from 10 s to 20 s/,
  ],
  [
    "one that strands no pod",
    { low: three(50, null), mid: three(90) },
    /mid costs \S+ less.*No figure for pods is worse.*low costs \S+ less .*, but leaves more pods without a node/,
  ],
  [
    "one that is kinder for the same cost",
    { kind: three(100, 5) },
    /kind costs the same.*fare better, with a fall in wait per new pod from 10 s to 5 s/,
  ],
  [
    "none, if all cost more",
    { dear: three(120), kind: three(130, 5) },
    /^No variant is clearly better.*kind costs 29.7% more.*fare better/,
  ],
  [
    "none, if the saving may be luck",
    { noisy: [60, 130, 80].map((each) => runOf(each)) },
    /^No variant is clearly better.*noisy may cost \S+ less.*may be luck/,
  ],
  [
    "none, if nothing differs",
    { same: three(100) },
    /^No variant is clearly better than the baseline, base\.$/,
  ],
  [
    "no untrusted saving as a fact",
    { blind: three(80, 10, true) },
    /^No variant is clearly.*blind may cost \S+ less.*untrusted, so do not act on it/,
  ],
  [
    "a trusted saving before a larger one that is not",
    { blind: three(60, 10, true), mid: three(80) },
    /mid costs \S+ less.*blind may cost \S+ less.*that is untrusted/,
  ],
  [
    "one that strands a pod only by luck, and says so",
    { low: [runOf(50), runOf(51), runOf(52, null)] },
    /low costs \S+ less.*may fare worse.*pods never bound/,
  ],
  [
    "among the variants that are whole",
    { cut: [runOf(50), null, null], mid: three(90) },
    /^Runs of cut failed or are missing.*mid costs \S+ less/,
  ],
  ["nothing, if nothing varies", {}, /^Nothing varies.*Once settled, it costs \$0 a month/],
])("a sweep concludes with %s", async (_, variants, conclusion) => {
  expect(conclusionOf(await merged(sweepOf({ base: three(100), ...variants }))).join(" ")).toMatch(
    conclusion,
  );
});

test("sweep.json holds the choice, and how each figure stands", async () => {
  const sweep = await merged(
    sweepOf({ base: three(100), stranding: three(50, null), blind: three(60, 10, true), mid: three(80, 20) }),
  );
  const { choice, variants } = JSON.parse(sweep.read("sweep.json"));
  expect(choice).toEqual({
    best: 3,
    nearest: null,
    passedOver: [
      { variant: 1, reason: "strands-pods" },
      { variant: 2, reason: "untrusted" },
    ],
  });
  const standings = ["cost", "waitPerNewPod", "evictions", "pods"].map(
    (name) => variants[3].figures[name].difference.standing,
  );
  expect(standings).toEqual(["better", "worse", "level", null]);
});

test("a mean that is only a lower bound is not called untrusted", async () => {
  const sweep = await merged(sweepOf({ base: three(100, null), low: three(80, null) }));
  expect(sweep.variants[1].figures.waitPerNewPod.kind).toBe("at-least");
  expect(sweep.read("summary.md") + sweep.read("report.html")).not.toContain("untrusted");
});

test("pods gain nothing by a variant that strands some of them", () => {
  const differences = {
    podsNeverBound: { baseline: 2, mean: 8, standing: "worse" },
    unavailablePodSeconds: { baseline: 4000, mean: -700, standing: "better" },
  };
  expect(describePodsPrice((name) => differences[name])).toBe(
    "Pods fare worse, with a rise in pods never bound from 2 to 10.",
  );
});

test("where both miss a threshold, the conclusion says which is which", async () => {
  const result = await merged(sweepOf({ base: three(100), low: three(80) }, { limits: ["cost<=-50%"] }));
  expect(conclusionOf(result).join(" ")).not.toContain(", for low");
  result.thresholds.unshift({ ...result.thresholds[0], variant: 0 });
  expect(conclusionOf(result).join(" ")).toMatch(/, for base\b.*, for low\b/);
});
