import { sum, sumOf } from "../../../base/sum.js";
import type { Span } from "../history/level.js";
import type { CpuUse } from "../history/tally.js";
import { unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";

/** Returns core-seconds. Each workload counts alone, so that one's spare cores cannot hide another's lack. */
export const unservedIn = (uses: CpuUse[], span: Span): number =>
  sumOf(uses, ({ demand, supply }) =>
    // Adding up requests leaves dust, which must not count as a lack.
    supply.sumOver(span, (cores, stretch) => demand.areaAbove(cores + 1e-9, stretch)),
  );

/** Pods cannot share memory as they share traffic, so each must request what the fullest used, however many run. */
export function unservedMemoryGiB(view: View): number | Figure {
  const uses = [...view.tally.memoryUse].filter(([, use]) => use.beganAt < view.to);
  if (uses.length === 0) return unseen("no usage step gave a memory use");
  const lacks = uses.map(([workload, use]) => {
    const least = (view.history.cluster.byWorkload.get(workload)?.pods ?? [])
      .filter(({ bornAt, endedAt = Infinity }) => bornAt < view.to && endedAt > view.from)
      .reduce((bytes, { shape }) => Math.min(bytes, shape.requests.memory ?? 0), Infinity);
    return Math.max(0, use.peak(view) - least);
  });
  return sum(lacks) / 2 ** 30;
}
