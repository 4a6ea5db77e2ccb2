import { sum, sumOf } from "../../../base/sum.js";
import type { Level, Span } from "../history/level.js";
import type { Tally } from "../history/tally.js";
import { exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";

export type Gauge = (level: Level, spans: Span[]) => number;

export const nodeSeconds: Gauge = (level, spans) => sumOf(spans, (span) => level.area(span));
export const mostNodes: Gauge = (level, spans) =>
  spans.reduce((most, span) => Math.max(most, level.peak(span)), 0);

export const lengthOf = (spans: Span[]): number => spans.reduce((sum, { from, to }) => sum + to - from, 0);

/** When the model's count or the cluster's changes. */
export const changesIn = ({ nodes, observed }: Tally, span: Span): number[] =>
  [...new Set([...nodes.points(span), ...observed.points(span)].map(({ at }) => at))].sort((a, b) => a - b);

/** In node-seconds, whichever is higher. */
const gapIn = (tally: Tally, span: Span): number =>
  changesIn(tally, span).reduce(
    (sum, at, index, all) =>
      sum + Math.abs(tally.nodes.at(at) - tally.observed.at(at)) * ((all[index + 1] ?? span.to) - at),
    0,
  );

/** `excess` as a share of what the real cluster had, over the time for which that is known. */
function shareOfReal(view: View, gauge: Gauge, excess: (spans: Span[], real: number) => number): Figure {
  const { observed, cluster } = view.history;
  const spans = observed.within(view);
  if (spans.length === 0) return unseen("the real cluster's nodes are not given for this time");
  if (view.tally !== cluster.total && !observed.isByGroup)
    return unseen("only the total of the real cluster's nodes is given");
  const real = gauge(view.tally.observed, spans);
  if (real === 0) return unseen("the real cluster had no node");
  return exactly(excess(spans, real) / real);
}

export const modelError = (view: View, gauge: Gauge): Figure =>
  shareOfReal(view, gauge, (spans, real) => gauge(view.tally.nodes, spans) - real);

/** Group by group, so that nothing cancels. */
export function modelGap(view: View): Figure {
  const { observed, cluster } = view.history;
  const tallies =
    view.tally === cluster.total && observed.isByGroup ? [...cluster.byGroup.values()] : [view.tally];
  return shareOfReal(view, nodeSeconds, (spans) =>
    sum(tallies.flatMap((tally) => spans.map((span) => gapIn(tally, span)))),
  );
}
