import { countOf, loopsIn } from "../figures/loop-figures.js";
import type { History } from "../history/history.js";
import type { LoopSample } from "../history/metrics.js";
import type { Result } from "./result-schema.js";

const mostSlowest = 5;

/** Returns each function's seconds in a mean loop of these, longest first. */
function partsOf(samples: LoopSample[]): Result["loopParts"] {
  const sums = new Map<string, number>();
  for (const { functionSeconds = {} } of samples)
    for (const [name, seconds] of Object.entries(functionSeconds))
      sums.set(name, (sums.get(name) ?? 0) + seconds);
  const loops = countOf(samples);
  return Object.fromEntries(
    [...sums]
      .sort(([, a], [, b]) => b - a)
      .map(([name, seconds]) => [name, Number((seconds / loops).toPrecision(5))]),
  );
}

/** Tells where the measured loops spent their time. With `isWhole`, none of them was left out. */
export function loopsOf(history: History, isWhole: boolean): Pick<Result, "loopParts" | "slowestLoops"> {
  const samples = loopsIn({ history, from: history.measuredFrom ?? Infinity, wholeTo: history.now });
  return {
    loopParts: isWhole ? partsOf(samples) : {},
    slowestLoops: samples
      .toSorted((a, b) => b.slowest - a.slowest)
      .slice(0, isWhole ? mostSlowest : 0)
      .map((sample) => ({
        at: sample.at,
        seconds: sample.slowest,
        parts: sample.loops === 1 ? partsOf([sample]) : undefined,
      })),
  };
}
