import type { FigureName } from "../judge/figures/figures.js";
import { describeThreshold } from "../judge/gate/bounds.js";
import type { Difference } from "../judge/gate/estimate.js";
import { describeRelative, formatChange, formatShare, isPast } from "../judge/gate/relative.js";
import type { RelativeThreshold, Verdict } from "../judge/gate/relative.js";
import { pathOf } from "../judge/result/result-schema.js";
import type { Threshold } from "../judge/result/result-schema.js";

export type SweepThreshold = Verdict & { variant: number };

/** As "-12% (-15% to -9%)", or in the figure's unit. */
export function describeDifference(
  figure: FigureName,
  { mean, interval, baseline }: Difference,
  asShare: boolean,
): string {
  const format = (value: number): string =>
    asShare && baseline !== 0 ? formatShare(value / Math.abs(baseline)) : formatChange(figure, value);
  return interval ? `${format(mean)} (${interval.map(format).join(" to ")})` : format(mean);
}

/** A bound on the figure itself must hold in every run. */
export function judgeAbsolute(variant: number, results: { thresholds: Threshold[] }[]): SweepThreshold[] {
  const byTitle = new Map<string, Threshold[]>();
  for (const threshold of results.flatMap(({ thresholds }) => thresholds)) {
    const title = `${pathOf(threshold.scope, threshold.figure)} is ${describeThreshold(threshold)}`;
    byTitle.set(title, [...(byTitle.get(title) ?? []), threshold]);
  }
  return [...byTitle].map(([title, all]) => ({
    variant,
    title,
    met: all.every(({ met }) => met),
    trusted: all.every(({ trusted }) => trusted !== false),
    detail: `in ${all.filter(({ met }) => met).length} of ${all.length} runs`,
  }));
}

/** Missed only if the whole interval is past the limit, or if there is no interval to go by. */
export function judgeRelative(
  variant: number,
  threshold: RelativeThreshold,
  figure: { difference: Difference | null; trusted: boolean } | null,
): SweepThreshold {
  const about = {
    variant,
    title: `${pathOf(threshold.scope, threshold.figure)} is ${describeRelative(threshold)}`,
    trusted: figure?.trusted ?? true,
  };
  const difference = figure?.difference;
  if (!difference?.interval) {
    const reason = variant === 0 ? "nothing varies" : (difference?.verdict ?? "no seed measured it in both");
    return { ...about, met: false, detail: `cannot be judged: ${reason}` };
  }
  const past = difference.interval.filter((end) => isPast(threshold, difference.baseline, end)).length;
  const caveat = past === 1 ? "; the interval reaches past the limit, so more seeds may show a miss" : "";
  return {
    ...about,
    met: past < 2,
    detail: describeDifference(threshold.figure, difference, threshold.isShare) + caveat,
  };
}
