import { formatPercent, someOf } from "../../base/wording.js";
import { describeError } from "../judge/result/check.js";
import type { SweepVariant } from "./sweep-result.js";

/** Says whether each change in cost is larger than the baseline's distance from the real cluster. */
export function modelNotes([baseline, ...others]: SweepVariant[]): string[] {
  const error = baseline?.figures.nodeHoursError;
  if (!error) return [];
  const gap = baseline.figures.nodeHoursGap?.mean ?? 0;
  const unclear: string[] = [];
  const changes = others.flatMap(({ label, figures: { cost } }) => {
    const { mean = 0, baseline: base = 0, interval, standing } = cost?.difference ?? {};
    if (!base) return [];
    if (standing !== "better" && standing !== "worse") {
      unclear.push(label);
      return [];
    }
    const change =
      mean < 0 ? `saves ${formatPercent(mean / base)}` : `costs ${formatPercent(mean / base)} more`;
    const least = Math.min(...(interval ?? [mean]).map(Math.abs)) / base;
    const reading =
      Math.abs(mean / base) <= Math.abs(error.mean)
        ? "which is not larger than that error, so do not count on it"
        : Math.abs(mean / base) <= gap
          ? "which is larger than that error, but not than those gaps"
          : least > Math.abs(error.mean)
            ? "which is larger than that error"
            : "which is larger than that error, though the near end of its interval is not";
    return `${label} ${change}, ${reading}.`;
  });
  const cancels = gap > Math.abs(error.mean) + 1e-6;
  return [
    `The baseline used ${describeError(error.mean)}${error.doubts.length > 0 ? ", though that figure is untrusted" : ""}.${cancels ? ` Its gaps in both directions add up to ${formatPercent(gap)}.` : ""}`,
    ...changes,
    ...(unclear.length > 0 ? [`The cost does not clearly change with ${someOf(unclear)}.`] : []),
  ];
}
