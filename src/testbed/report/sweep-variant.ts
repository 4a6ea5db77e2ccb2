import { formatMoney, hoursPerMonth, plural } from "../../base/wording.js";
import type { Candidate } from "../judge/gate/choice.js";
import { describeCostChange, describePodsPrice } from "./trade-off.js";

/** Returns a sentence without its full stop. */
export function describeCost(label: string, { differenceOf, isCostTrusted }: Candidate): string {
  const change = differenceOf("costPerHour");
  if (!change) return `The cost of ${label} could not be compared`;
  const isSure = (change.verdict === "higher" || change.verdict === "lower") && isCostTrusted;
  const before = change.baseline * hoursPerMonth;
  return `${label} ${describeCostChange(before, before + change.mean * hoursPerMonth, isSure)}`;
}

function describeSureness({ differenceOf, isCostTrusted, arePodsTrusted }: Candidate): string {
  const change = differenceOf("costPerHour");
  if (!change) return "";
  if (!isCostTrusted) return "The cost is untrusted, so do not act on it.";
  const { interval, count, verdict } = change;
  const signed = (perHour: number): string => (perHour > 0 ? "+" : "") + formatMoney(perHour * hoursPerMonth);
  const luck = interval
    ? `Over ${plural(count, "seed")}, the 95% interval of the change in cost is ${interval.map(signed).join(" to ")} a month, so it ${verdict === "no clear difference" ? "may be" : "is more than"} luck.`
    : "With one seed, any of this may be luck.";
  return arePodsTrusted ? luck : `${luck} What pods pay or gain is untrusted.`;
}

export const describeVariant = (label: string, candidate: Candidate, against = ""): string[] =>
  [
    `${describeCost(label, candidate)}${against}.`,
    describePodsPrice(candidate.differenceOf),
    describeSureness(candidate),
  ].filter(Boolean);
