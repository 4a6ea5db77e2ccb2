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

/** The loops that ran are the busy ones, so they do not stand for those that were left out. */
const ofEveryLoop = ({ history, from, wholeTo }: Time, figure: number | Figure): number | Figure =>
  history.metrics.pausing.area({ from, to: wholeTo }) > 0
    ? unseen("loops that could decide nothing were left out; pass --every-loop")
    : figure;

export const loopCount = (view: Time): number =>
  growth(view, "loops") + view.history.metrics.loopsLeftOut.growth({ from: view.from, to: view.wholeTo });

export function perLoop(view: Time, amountOf: (sample: LoopSample) => number): number | Figure {
  const samples = loopsIn(view);
  return ofEveryLoop(
    view,
    samples[0] ? sumOf(samples, amountOf) / sumOf(samples, ({ loops }) => loops) : noLoop,
  );
}

export const providerCalls = (view: Time): number | Figure =>
  ofEveryLoop(view, growth(view, "providerCalls"));
