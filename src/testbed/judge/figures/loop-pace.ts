import { History } from "../history/history.js";
import { firstWhere, within } from "../history/level.js";
import type { Span } from "../history/level.js";

/** How long the autoscaler's loops took, in seconds of the machine's clock. */
export interface Pace {
  mean: number;
  /** The mean of the slowest few in a row. Loops are slowest when pods wait, and the mean of all hides that. */
  worst: number;
  /** Per simulated second. */
  share: number;
}

const burstLoops = 5;

function paceOf(samples: History["loopSamples"], span: Span): Pace {
  const [all, burst] = [
    { loops: 0, seconds: 0 },
    { loops: 0, seconds: 0 },
  ];
  let [first, worst] = [0, 0];
  for (const { loops, seconds } of samples) {
    for (const sum of [all, burst]) [sum.loops, sum.seconds] = [sum.loops + loops, sum.seconds + seconds];
    for (let old = samples[first]; old && burst.loops - old.loops >= burstLoops; old = samples[++first])
      [burst.loops, burst.seconds] = [burst.loops - old.loops, burst.seconds - old.seconds];
    if (burst.loops >= burstLoops) worst = Math.max(worst, burst.seconds / burst.loops);
  }
  const mean = all.seconds / Math.max(1, all.loops);
  return { mean, worst: Math.max(worst, mean), share: all.seconds / Math.max(1, span.to - span.from) };
}

export function loopPace({ loopSamples }: History, { from, to: end }: Span): Pace {
  // The loop that was under way at the end is in the next sample.
  const to = loopSamples[firstWhere(loopSamples, ({ at }) => at >= end)]?.at ?? end;
  return paceOf(within(loopSamples, { from, to }), { from, to });
}
