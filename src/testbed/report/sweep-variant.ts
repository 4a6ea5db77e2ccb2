import { formatMoney, hoursPerMonth, plural } from "../../base/wording.js";
import type { FigureName } from "../judge/figures/figures.js";
import { decidingCost } from "../judge/gate/choice.js";
import type { Candidate } from "../judge/gate/choice.js";
import { describeCostChange, describePodsPrice, isSame } from "./trade-off.js";

/** Returns a sentence without its full stop. */
export function describeCost(label: string, { differenceOf, isCostTrusted }: Candidate): string {
  const isSure = (name: FigureName): boolean =>
    isCostTrusted && /higher|lower/.test(differenceOf(name)?.verdict ?? "");
  const change = describeCostChange(differenceOf, isSure);
  return change ? `${label} ${change}` : `The cost of ${label} could not be compared`;
}

function describeSureness({ differenceOf, isCostTrusted, arePodsTrusted }: Candidate): string {
  const name = decidingCost(differenceOf);
  const change = differenceOf(name);
  if (!change) return "";
  if (!isCostTrusted) return "The cost is untrusted, so do not act on it.";
  const { interval, count, verdict } = change;
  const [hours, period] = name === "costPerHour" ? [1, "an hour"] : [hoursPerMonth, "a month"];
  const signed = (perHour: number): string =>
    (perHour > 0 ? "+" : "") + formatMoney(perHour * hours, change.isGuessed);
  const seeds = plural(count, "seed");
  const meaning =
    verdict === "no clear difference"
      ? "so the difference may be luck"
      : "so the difference is more than luck";
  const luck = !interval
    ? "With one seed, any of this may be luck."
    : interval.every((mean) => isSame({ ...change, mean }))
      ? `The costs agree closely in all ${seeds}.`
      : `Over ${seeds}, the 95% interval of the change in cost is ${interval.map(signed).join(" to ")} ${period}, ${meaning}.`;
  return arePodsTrusted ? luck : `${luck} The figures for pods are untrusted.`;
}

export const describeVariant = (label: string, candidate: Candidate, against = ""): string[] =>
  [
    `${against}${describeCost(label, candidate)}.`,
    describePodsPrice(candidate.differenceOf, candidate.requestCuts),
    describeSureness(candidate),
  ].filter(Boolean);
