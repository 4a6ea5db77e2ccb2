import { hoursPerMonth } from "../../../base/wording.js";
import type { Result } from "./result-schema.js";

/** A month comes from a whole cycle of load, or else from the cluster as it had settled at the end. */
export function monthOf({
  figures,
  unmeasured,
}: Result): { cost: number; isCycle: boolean } | { whyNone: string } {
  const perHour = figures.cycleCostPerHour ?? figures.settledCostPerHour;
  return perHour === null
    ? { whyNone: unmeasured.settledCostPerHour ?? "its result does not say whether it had settled" }
    : { cost: perHour * hoursPerMonth, isCycle: figures.cycleCostPerHour !== null };
}
