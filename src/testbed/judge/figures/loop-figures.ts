import { sumOf } from "../../../base/sum.js";
import type { CounterName } from "../../record/events.js";
import { within } from "../history/level.js";
import type { LoopSample } from "../history/metrics.js";
import { unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";

type Time = Pick<View, "history" | "from" | "wholeTo">;

const noLoop = unseen("no loop ended");

const growth = ({ history, from, wholeTo }: Time, counter: CounterName): number =>
  history.metrics.counters[counter].growth({ from, to: wholeTo });

/** A loop belongs to the time in which it was seen to have ended. */
export const loopsIn = ({ history, from, wholeTo }: Time): LoopSample[] =>
  within(history.metrics.loopSamples, { from, to: wholeTo }).filter(({ at }) => at > from);

export const leavesLoopsOut = ({ history, from, wholeTo }: Time): boolean =>
  history.metrics.pausing.area({ from, to: wholeTo }) > 0;

/** The loops that ran are the busy ones, so they do not stand for those that were left out. */
const ofEveryLoop = (view: Time, figure: number | Figure): number | Figure =>
  leavesLoopsOut(view) ? unseen("idle loops were skipped to save time; pass --every-loop") : figure;

export const loopCount = (view: Time): number =>
  growth(view, "loops") + view.history.metrics.loopsLeftOut.growth({ from: view.from, to: view.wholeTo });

export const countOf = (samples: LoopSample[]): number => sumOf(samples, ({ loops }) => loops);

function ofLoops(view: Time, compute: (samples: LoopSample[]) => number | Figure): number | Figure {
  const samples = loopsIn(view);
  return ofEveryLoop(view, samples[0] ? compute(samples) : noLoop);
}

export const perLoop = (view: Time, amountOf: (sample: LoopSample) => number): number | Figure =>
  ofLoops(view, (samples) => sumOf(samples, amountOf) / countOf(samples));

/** An earlier release's log has none, and the autoscaler does not report its process on every system. */
const noProcess = unseen("the run has no reading of the autoscaler's process");

export const loopCpuMean = (view: Time): number | Figure =>
  loopsIn(view).every(({ memoryBytes }) => memoryBytes)
    ? perLoop(view, ({ cpuSeconds = 0 }) => cpuSeconds)
    : noProcess;

export function peakMemory(view: Time): number | Figure {
  const samples = loopsIn(view);
  return (
    samples.reduce((most, { memoryBytes = 0 }) => Math.max(most, memoryBytes), 0) ||
    (samples[0] ? noProcess : noLoop)
  );
}

/** By nearest rank. Of loops that were read together, only the slowest is known, and the others share the rest. */
export const loopP99 = (view: Time): number | Figure =>
  ofLoops(view, (samples) => {
    const times = samples
      .flatMap(({ loops, seconds, slowest }) => [
        slowest,
        ...Array<number>(loops - 1).fill((seconds - slowest) / (loops - 1)),
      ])
      .sort((a, b) => a - b);
    return times[Math.ceil(times.length * 0.99) - 1] ?? 0;
  });

export const providerCalls = (view: Time): number | Figure =>
  ofEveryLoop(view, growth(view, "providerCalls"));
