import { failsGate } from "../testbed/judge/gate/verdict.js";
import type { Judgement } from "../testbed/judge/gate/verdict.js";

/** Of a run, a sweep or a comparison. */
export function exitCodeOf(
  { outcome, thresholds }: { outcome?: string; thresholds: Judgement[] },
  isStrict = false,
): number {
  if (outcome === "failed" || outcome === "incomplete") return 1;
  if (thresholds.some(({ verdict }) => verdict === "missed")) return 3;
  return thresholds.some((threshold) => failsGate(threshold, isStrict)) ? 4 : 0;
}
