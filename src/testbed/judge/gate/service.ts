import { plural, someOf } from "../../../base/wording.js";
import { figureTable, hasNeed } from "../figures/figures.js";
import type { FigureName } from "../figures/figures.js";
import type { SetAside } from "../figures/set-aside.js";
import { countToDecide } from "./estimate.js";
import { describeDifference, differenceOf } from "./pairing.js";
import type { Pairing } from "./pairing.js";
import type { RelativeVerdict } from "./relative.js";
import type { Limit, Unproven } from "./verdict.js";

/** A gate guards service, unless it has a threshold of its own on that. */
export const guardsService = (limits: Limit[]): boolean =>
  limits.length > 0 && !limits.some(({ scope, figure }) => !scope && figure === "podsNeverBound");

/** Returns a verdict on `podsNeverBound` if the variant may leave more pods without a node than the baseline does. */
export function judgeService(pairing: Pairing | string): RelativeVerdict[] {
  const difference = differenceOf("podsNeverBound", pairing);
  if (!difference || typeof pairing === "string" || difference.mean <= 0) return [];
  const trusted = [pairing.baseline, pairing.own].every(({ doubts }) => doubts.length === 0);
  const isClear = trusted && (difference.interval?.[0] ?? difference.mean) > 0;
  return [
    {
      title: "podsNeverBound is not above the baseline's",
      label: "no more pods without a node than in the baseline",
      verdict: isClear ? "missed" : "inconclusive",
      met: false,
      trusted,
      detail: `${describeDifference("podsNeverBound", difference, false)}; to allow some, give podsNeverBound a threshold`,
      // More seeds may show a harm that only some runs have.
      seedsNeeded:
        trusted && !isClear
          ? countToDecide(
              pairing.values.map(({ base, own }) => own - base),
              pairing.looks,
            )
          : undefined,
    },
  ];
}

/** The figures that are made of pods' times. The counts of pods hold those that are set aside too. */
export const leavesOutSetAside = (name: FigureName): boolean =>
  hasNeed(name, "pods") && ["seconds", "amount"].includes(figureTable[name].unit);

export const describeSetAside = (entries: SetAside[]): string =>
  someOf(entries.map(({ workload, pods }) => `${plural(pods, "pod")} of ${workload}`));

/** A single run has no baseline to show that its hopeless pods are no news, so their absence must not meet a threshold. */
export function unexpectedlySetAside(entries: SetAside[], limits: Limit[]): Unproven[] {
  const unexpected = entries.filter(({ isExpected }) => !isExpected);
  const isFelt = limits.some(({ figure }) => leavesOutSetAside(figure));
  if (unexpected.length === 0 || !isFelt || !guardsService(limits)) return [];
  const count = entries.reduce((sum, { pods }) => sum + pods, 0);
  return [
    {
      claim: "every pod can run",
      reason: `${describeSetAside(unexpected)} could never run, and no wait counts such pods. If that is expected, add the threshold podsNeverBound: {max: ${count}}`,
    },
  ];
}
