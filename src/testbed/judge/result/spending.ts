import { sumOf } from "../../../base/sum.js";
import type { History } from "../history/history.js";
import type { Result } from "./result-schema.js";

/** The parts of `cost`, dearest first. A node that was reported late counts from a little later here, so they are scaled to it. */
export function spendingOf(
  { spending, measuredFrom, now }: History,
  cost: number | null,
): Result["spending"] {
  if (measuredFrom === undefined || !cost) return [];
  const parts = [...spending.parts].map(([use, level]) => ({
    use,
    area: level.area({ from: measuredFrom, to: now }),
  }));
  const whole = sumOf(parts, ({ area }) => area);
  return parts
    .filter(({ area }) => area > whole * 1e-9)
    .map(({ use, area }) => ({ use, cost: (cost * area) / whole }))
    .sort((a, b) => b.cost - a.cost);
}
