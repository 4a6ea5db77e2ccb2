import { sumOf } from "../../../base/sum.js";
import type { Doubter } from "./doubt.js";
import { countOf, leavesLoopsOut, loopsIn } from "./loop-figures.js";

/** Several threads wait at once, so a wait of this share lengthens a loop by only a few percent. */
const harmlessShare = 0.5;
/** A run that is not about the loop is not flagged for less waiting than this in a loop. */
const negligibleSeconds = 0.1;

/** A loop that waits for a processor takes longer, and does no more work. */
export const starvationDoubts: Doubter =
  ({ run }) =>
  (view) => {
    if (leavesLoopsOut(view)) return [];
    const samples = loopsIn(view);
    const seconds = sumOf(samples, (sample) => sample.seconds);
    const starved = sumOf(samples, ({ starvedSeconds = 0 }) => starvedSeconds);
    if (
      starved <=
      Math.max(harmlessShare * seconds, run.measuresLoops ? 0 : negligibleSeconds * countOf(samples))
    )
      return [];
    return [
      {
        note: `The machine had other work: the threads of the autoscaler and the provider waited ${Number(starved.toPrecision(2))} s for a processor, against ${Number(seconds.toPrecision(2))} s of loops.`,
        advice:
          "Put thresholds on the CPU time per loop, loopCpuMean, or run it on a machine that is less busy.",
        figures: ["loopMean", "loopP99", "loopProviderMean"],
      },
    ];
  };
