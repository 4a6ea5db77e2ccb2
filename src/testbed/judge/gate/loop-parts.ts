import { exactly } from "../figures/figure.js";
import { estimate } from "./estimate.js";
import type { Estimate } from "./estimate.js";
import { differenceOf, pairUp } from "./pairing.js";
import type { Pair } from "./pairing.js";
import type { Difference } from "./standing.js";

/** A run's `loopParts`. */
type Parts = Record<string, number>;

/** The seconds that a mean loop spends in one of the autoscaler's functions, over some runs. */
export interface LoopPart extends Estimate {
  /** Null for the baseline. */
  difference: Difference | null;
}

/** A function that moves by less than this share of the loop is not worth naming, however sure the change is. */
const leastShare = 0.02;

/**
 * Sums up the functions of the `runs`, and compares them in the `pairs`. One function in twenty would differ by luck,
 * so they share the 5% of the intervals. A run that does not list a function spent no time in it.
 */
export function loopPartsOver(
  runs: Parts[],
  pairs: [baseline: Parts, own: Parts][],
  looks: number,
): Record<string, LoopPart> {
  const all = [...runs, ...pairs.flat()];
  if (runs.length === 0 || all.some((parts) => Object.keys(parts).length === 0)) return {};
  const names = [...new Set(all.flatMap((parts) => Object.keys(parts)))];
  function partOf(name: string): LoopPart {
    const secondsIn = (parts: Parts): number => parts[name] ?? 0;
    const paired = pairs.map(([base, own]): Pair => [exactly(secondsIn(base)), exactly(secondsIn(own))]);
    return {
      ...estimate(runs.map(secondsIn), looks),
      difference: differenceOf("loopMean", pairUp(paired, looks * names.length)),
    };
  }
  return Object.fromEntries(names.map((name) => [name, partOf(name)]));
}

export const isClear = (change: Difference | null | undefined): change is Difference =>
  change?.standing === "better" || change?.standing === "worse";

/** Returns the functions whose time clearly changed, the largest change first. */
export const changedParts = (parts: Record<string, LoopPart>, loopSeconds: number): [string, Difference][] =>
  Object.entries(parts)
    .flatMap(([name, { difference }]): [string, Difference][] =>
      isClear(difference) && Math.abs(difference.mean) >= leastShare * loopSeconds
        ? [[name, difference]]
        : [],
    )
    .sort(([, a], [, b]) => Math.abs(b.mean) - Math.abs(a.mean));
