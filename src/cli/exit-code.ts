import { failsGate } from "../testbed/judge/gate/verdict.js";
import type { Judgement, Unproven } from "../testbed/judge/gate/verdict.js";

/** Returns the exit code of a run, a sweep or a comparison. */
export function exitCodeOf(
  {
    outcome,
    thresholds,
    unproven = [],
  }: { outcome?: string; thresholds: Judgement[]; unproven?: Unproven[] },
  isStrict: boolean,
): number {
  if (outcome === "failed" || outcome === "incomplete") return 1;
  if (thresholds.some(({ verdict }) => verdict === "missed")) return 3;
  return (isStrict && unproven.length > 0) || thresholds.some((threshold) => failsGate(threshold, isStrict))
    ? 4
    : 0;
}
