import jStat from "jstat";

export interface Estimate {
  /** The number of values that it rests on. */
  count: number;
  mean: number;
  /** Student's 95% interval of the mean. One value gives none. */
  interval: [low: number, high: number] | null;
}

export function estimate(values: number[]): Estimate | null {
  const count = values.length;
  if (count === 0) return null;
  const mean = jStat.mean(values);
  if (count === 1) return { count, mean, interval: null };
  const margin = (jStat.studentt.inv(0.975, count - 1) * jStat.stdev(values, true)) / Math.sqrt(count);
  return { count, mean, interval: [mean - margin, mean + margin] };
}

export interface Difference extends Estimate {
  /** The baseline's mean over the same seeds. */
  baseline: number;
  verdict: "higher" | "lower" | "no clear difference" | "one seed gives no interval";
}

/** Compares two sets of values by seed, over the seeds that both have. */
export function pairedDifference(
  baseline: Map<number, number>,
  variant: Map<number, number>,
): Difference | null {
  const pairs = [...variant].flatMap(([seed, value]) => {
    const base = baseline.get(seed);
    return base === undefined ? [] : [{ base, change: value - base }];
  });
  const difference = estimate(pairs.map(({ change }) => change));
  if (!difference) return null;
  const mean = jStat.mean(pairs.map(({ base }) => base));
  // Sums of equal things in another order differ in their last digits.
  const dust = 1e-9 * Math.abs(mean);
  const [low, high] = difference.interval ?? [];
  const verdict =
    low === undefined || high === undefined
      ? "one seed gives no interval"
      : low > dust
        ? "higher"
        : high < -dust
          ? "lower"
          : "no clear difference";
  return { ...difference, baseline: mean, verdict };
}
