import { formatMoney, hoursPerMonth, plural } from "../../base/wording.js";
import type { FigureName } from "../judge/figures/figures.js";
import type { Difference } from "../judge/gate/pairing.js";
import type { SweepResult, SweepVariant } from "../sweep/sweep-result.js";
import { describeCostChange, describePodsPrice, directionOf, noticeable, podFigures } from "./trade-off.js";
import type { DifferenceOf } from "./trade-off.js";

export const differencesOf =
  ({ figures }: SweepVariant): DifferenceOf =>
  (name) =>
    figures[name]?.difference;
export const costChangeOf = (variant: SweepVariant): Difference | null | undefined =>
  differencesOf(variant)("costPerHour");
export const costDirection = (variant: SweepVariant): ReturnType<typeof directionOf> =>
  directionOf(costChangeOf(variant), noticeable.cost);
export const isTrusted = ({ figures }: SweepVariant, name: FigureName): boolean =>
  figures[name]?.trusted !== false;

/** Without its full stop. */
export function describeCost(variant: SweepVariant): string {
  const change = costChangeOf(variant);
  if (!change) return `The cost of ${variant.label} could not be compared`;
  const isSure = /^(higher|lower)$/.test(change.verdict) && isTrusted(variant, "costPerHour");
  const before = change.baseline * hoursPerMonth;
  return `${variant.label} ${describeCostChange(before, before + change.mean * hoursPerMonth, isSure)}`;
}

/** A doubt on either side counts. A lower bound is no doubt, as the sentences say "or more". */
export const arePodsDoubted = ({ variants: [baseline] }: SweepResult, variant: SweepVariant): boolean =>
  podFigures.some((name) => [baseline, variant].some((each) => each?.figures[name]?.doubts.length));

function describeSureness(result: SweepResult, variant: SweepVariant): string {
  const { interval, count = 0, verdict } = costChangeOf(variant) ?? {};
  const signed = (perHour: number): string => (perHour > 0 ? "+" : "") + formatMoney(perHour * hoursPerMonth);
  const luck = !isTrusted(variant, "costPerHour")
    ? ""
    : interval
      ? `Over ${plural(count, "seed")}, the 95% interval of the change in cost is ${interval.map(signed).join(" to ")} a month, so it ${verdict === "no clear difference" ? "may be" : "is more than"} luck.`
      : "With one seed, any of this may be luck.";
  const doubt = !isTrusted(variant, "costPerHour")
    ? "The cost is untrusted, so do not act on it."
    : arePodsDoubted(result, variant)
      ? " What pods pay or gain is untrusted."
      : "";
  return count > 0 ? luck + doubt : "";
}

export const describeVariant = (result: SweepResult, variant: SweepVariant, against = ""): string[] =>
  [
    `${describeCost(variant)}${against}.`,
    describePodsPrice(differencesOf(variant)),
    describeSureness(result, variant),
  ].filter(Boolean);
