import type { History } from "../../judge/history/history.js";

/** Multiples of the golden ratio lie evenly between 0 and 1, however few are taken. */
const goldenRatio = (Math.sqrt(5) - 1) / 2;

/**
 * Returns how long to let the autoscaler run before the load comes. Without that, the load would meet its scan at the same
 * point in every run. Variants of one seed get the same share of their own scan interval.
 */
export function scanOffsetOf({ run, tuning }: History): number {
  return run.hasAutoscaler
    ? ((Math.abs(run.seed) * goldenRatio) % 1) * tuning.flags.seconds("scan-interval")
    : 0;
}
