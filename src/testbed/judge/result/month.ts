import { formatMoney, hoursPerMonth } from "../../../base/wording.js";
import { monthFigures } from "../figures/month.js";
import type { Result } from "./result-schema.js";

/** A month comes from a whole cycle of load, or else from the cluster as it had settled at the end. */
export function monthOf({
  figures,
  unmeasured,
  guessed,
}: Result): { amount: string; isCycle: boolean } | { whyNone: string } {
  const name = monthFigures.find((each) => figures[each] !== null);
  return name
    ? {
        amount: formatMoney((figures[name] ?? 0) * hoursPerMonth, name in guessed),
        isCycle: name === "cycleCostPerHour",
      }
    : { whyNone: unmeasured.settledCostPerHour ?? "its result does not say whether it had settled" };
}
