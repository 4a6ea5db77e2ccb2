import jStat from "jstat";
import { firstWhere } from "../history/level.js";

export interface Estimate {
  /** The number of values that it rests on. */
  count: number;
  mean: number;
  /** Student's 95% interval of the mean. One value gives none. */
  interval: [low: number, high: number] | null;
}

// Each takes a search, and a sweep asks for the same few with every figure.
const quantiles = new Map<string, number>();

function quantileOf(share: number, freedom: number): number {
  const key = `${share} ${freedom}`;
  const quantile = quantiles.get(key) ?? jStat.studentt.inv(share, freedom);
  quantiles.set(key, quantile);
  return quantile;
}

/**
 * How far the interval reaches to either side. A sweep that adds seeds looks at it again and again, and could stop on
 * a lucky one, so its `looks` share the 5% (Bonferroni).
 */
const marginOf = (deviation: number, count: number, looks: number): number =>
  (quantileOf(1 - 0.025 / looks, count - 1) * deviation) / Math.sqrt(count);

export function estimate(values: number[], looks = 1): Estimate {
  const [count, mean] = [values.length, jStat.mean(values)];
  if (count < 2) return { count, mean, interval: null };
  const margin = marginOf(jStat.stdev(values, true), count, looks);
  return { count, mean, interval: [mean - margin, mean + margin] };
}

/** Nine seeds all miss a harm that strikes three runs in ten under 5% of the time. Three seeds do a third of the time. */
export const seedsForEvidence = 9;

export const mostSeeds = 1000;

/** How many values like these it takes for the interval to leave out zero. `mostSeeds` stands for that many or more. */
export function countToDecide(values: number[], looks: number): number {
  const [distance, deviation] = [Math.abs(jStat.mean(values)), jStat.stdev(values, true)];
  const counts = Array.from(
    { length: Math.max(0, mostSeeds - values.length) },
    (_, index) => values.length + 1 + index,
  );
  return counts[firstWhere(counts, (count) => marginOf(deviation, count, looks) < distance)] ?? mostSeeds;
}
