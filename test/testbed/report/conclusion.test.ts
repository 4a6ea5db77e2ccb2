import { expect, test } from "vitest";
import { conclusionOf } from "../../../src/testbed/report/sweep-conclusion.js";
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

test.each<any>([
  [
    "the cheapest",
    { mid: three(90), low: three(80, 20) },
    /^Against the baseline, base, low saves \$263 a month.*wait per new pod from 10 s to 20 s/,
  ],
  [
    "one that strands no pod",
    { low: three(50, null), mid: three(90) },
    /mid saves.*No harm to pods.*low is cheaper still, but leaves more pods without a node/,
  ],
  [
    "one that is kinder for the same cost",
    { kind: three(100, 5) },
    /kind costs the same.*gain by a fall in wait per new pod from 10 s to 5 s/,
  ],
  [
    "none, if all cost more",
    { dear: three(120), kind: three(130, 5) },
    /^No variant is clearly better.*kind costs \$394 more.*gain/,
  ],
  [
    "none, if the saving may be luck",
    { noisy: [60, 130, 80].map((each) => runOf(each)) },
    /^No variant is clearly better.*noisy may save.*may be luck/,
  ],
  [
    "none, if nothing differs",
    { same: three(100) },
    /^No variant is clearly better than the baseline, base\.$/,
  ],
  [
    "no untrusted saving as a fact",
    { blind: three(80, 10, true) },
    /blind may save.*untrusted, so do not act on it/,
  ],
  [
    "among the variants that are whole",
    { cut: [runOf(50), null, null], mid: three(90) },
    /^Runs of cut failed or are missing.*mid saves/,
  ],
  ["nothing, if nothing varies", {}, /^Nothing varies.*\$1,327 a month/],
])("a sweep concludes with %s", async (_, variants, conclusion) => {
  expect(conclusionOf(await merged(sweepOf({ base: three(100), ...variants }))).join(" ")).toMatch(
    conclusion,
  );
});
