import type { Level, Span } from "../history/level.js";
import { exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";

export type Gauge = (level: Level, spans: Span[]) => number;

export const nodeSeconds: Gauge = (level, spans) => spans.reduce((sum, span) => sum + level.area(span), 0);
export const mostNodes: Gauge = (level, spans) =>
  spans.reduce((most, span) => Math.max(most, level.peak(span)), 0);

export const lengthOf = (spans: Span[]): number => spans.reduce((sum, { from, to }) => sum + to - from, 0);

/** The share by which the run is above the real cluster, over the time for which that is known. */
export function modelError(view: View, gauge: Gauge): Figure {
  const { observed, census } = view.history;
  const spans = observed.within(view);
  if (spans.length === 0) return unseen("the real cluster's nodes are not given for this time");
  if (view.tally !== census.total && !observed.isByGroup)
    return unseen("only the total of the real cluster's nodes is given");
  const real = gauge(view.tally.observed, spans);
  if (real === 0) return unseen("the real cluster had no node");
  return exactly(gauge(view.tally.nodes, spans) / real - 1);
}
