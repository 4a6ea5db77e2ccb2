import { capitalised, formatMoney, hoursPerMonth, plural, someOf } from "../../base/wording.js";
import type { FigureName } from "../judge/figures/figures.js";
import type { Difference } from "../judge/gate/pairing.js";
import { describeUnmet } from "../judge/result/outcome.js";
import type { SweepResult, SweepVariant } from "../sweep/sweep-result.js";
import { labelOf } from "./sweep-tables.js";
import {
  describeCostChange,
  describePodsPrice,
  directionOf,
  noticeable,
  podFigures,
  podFiguresGoing,
} from "./trade-off.js";
import type { DifferenceOf } from "./trade-off.js";

const differencesOf =
  ({ figures }: SweepVariant): DifferenceOf =>
  (name) =>
    figures[name]?.difference;
const costChangeOf = (variant: SweepVariant): Difference | null | undefined =>
  differencesOf(variant)("costPerHour");
const costDirection = (variant: SweepVariant): ReturnType<typeof directionOf> =>
  directionOf(costChangeOf(variant), noticeable.cost);
const isTrusted = ({ figures }: SweepVariant, name: FigureName): boolean => figures[name]?.trusted !== false;

function describeCost(variant: SweepVariant): string {
  const change = costChangeOf(variant);
  if (!change) return `The cost of ${variant.label} could not be compared.`;
  const isSure = /^(higher|lower)$/.test(change.verdict) && isTrusted(variant, "costPerHour");
  const before = change.baseline * hoursPerMonth;
  return `${variant.label} ${describeCostChange(before, before + change.mean * hoursPerMonth, isSure)}.`;
}

/** A doubt on either side counts. A lower bound is no doubt, as the sentences say "or more". */
const arePodsDoubted = ({ variants: [baseline] }: SweepResult, variant: SweepVariant): boolean =>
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

const describeVariant = (result: SweepResult, variant: SweepVariant): string[] =>
  [
    describeCost(variant),
    describePodsPrice(differencesOf(variant)),
    describeSureness(result, variant),
  ].filter(Boolean);

/** Why a variant cannot be the answer, however cheap it is. */
function objectionTo({ thresholds, variants }: SweepResult, variant: SweepVariant): string | undefined {
  if (thresholds.some((each) => variants[each.variant] === variant && each.verdict === "missed"))
    return "misses a threshold";
  return directionOf(differencesOf(variant)("podsNeverBound"), 0) === "higher"
    ? "leaves more pods without a node"
    : undefined;
}

/** The cheapest that is clearly cheaper; or else one that serves pods better for no more. */
function choose(result: SweepResult, rivals: SweepVariant[]): string[] {
  const baseline = `the baseline, ${labelOf(result, 0)}`;
  const byCost = rivals.toSorted(
    (a, b) => (costChangeOf(a)?.mean ?? Infinity) - (costChangeOf(b)?.mean ?? Infinity),
  );
  const fit = byCost.filter((variant) => !objectionTo(result, variant));
  const trusted = fit.filter((variant) => isTrusted(variant, "costPerHour"));
  const helpsPods = (variant: SweepVariant): boolean =>
    !arePodsDoubted(result, variant) &&
    podFiguresGoing(differencesOf(variant), "lower").length > 0 &&
    podFiguresGoing(differencesOf(variant), "higher").length === 0;
  const best =
    trusted.find((variant) => costDirection(variant) === "lower") ??
    trusted.find((variant) => helpsPods(variant) && costChangeOf(variant) && !costDirection(variant));
  const passedOver = byCost
    .slice(0, best && byCost.indexOf(best))
    .filter((variant) => /lower/.test(costDirection(variant) ?? "") && variant !== best)
    .slice(0, 2);
  const nearest = best
    ? undefined
    : (fit.find((variant) => /lower/.test(costDirection(variant) ?? "")) ?? fit.find(helpsPods));
  const others = passedOver
    .filter((variant) => variant !== nearest)
    .map(
      (variant) =>
        `${describeCost(variant).slice(0, -1)}, but ${objectionTo(result, variant) ?? (isTrusted(variant, "costPerHour") ? "that may be luck" : "that is untrusted")}.`,
    );
  if (best) {
    const [cost = "", ...rest] = describeVariant(result, best);
    const isOpen = result.thresholds.some(
      (each) => result.variants[each.variant] === best && each.verdict !== "met",
    );
    return [
      `${cost.slice(0, -1)}, against ${baseline}.`,
      ...rest,
      ...(isOpen ? ["One of its thresholds could not be decided."] : []),
      ...others,
    ];
  }
  if (!rivals.some(costChangeOf)) return ["No conclusion, as the costs could not be compared."];
  const isDoubted = rivals.some((variant) => !isTrusted(variant, "costPerHour"));
  const how = isDoubted
    ? ", by figures that are untrusted"
    : result.seeds.length < 2
      ? ", in the one seed that ran"
      : "";
  return [
    `No variant is clearly better than ${baseline}${how}.`,
    ...(nearest ? describeVariant(result, nearest) : []),
    ...others,
  ];
}

/** For files of the chart's values, the question is whether the change may go in. */
function gateVerdict(result: SweepResult): string[] {
  const { outcome, thresholds, runs, values } = result;
  if (runs.length === 0)
    return [
      outcome === "passed"
        ? "The files come to the same settings, so no lab was started."
        : "Inconclusive. The files differ only in what a lab cannot try, so none was started.",
    ];
  const untried = values?.changes.filter((each) => each.untried).map(({ setting }) => setting) ?? [];
  if (untried.length > 0 && outcome !== "missed")
    return [`Inconclusive, as a lab cannot try the change in ${someOf(untried)}.`];
  if (outcome !== "passed") return unmetIn(result);
  return [
    thresholds.some(({ variant }) => variant > 0)
      ? `Passed, with ${plural(thresholds.length, "threshold")} met.`
      : "None, as no threshold judges the change. Add one, such as cost: {max: +5%}.",
  ];
}

const unmetIn = (result: SweepResult): string[] =>
  describeUnmet(
    result.thresholds.map((each) =>
      each.variant > 0 && result.variants.length === 2
        ? each
        : { ...each, label: `${each.label}, for ${labelOf(result, each.variant)}` },
    ),
  );

/** Which variant, what it saves, what pods pay for it, and how sure that is; or that none is better. */
export function conclusionOf(result: SweepResult): string[] {
  const { variants, runs, values, outcome } = result;
  const isWhole = (index: number): boolean =>
    runs.every(({ variant, outcome: own }) => variant !== index || (own !== "failed" && own !== "missing"));
  const rivals = variants.filter((_, index) => index > 0 && isWhole(index));
  const broken = variants.filter((_, index) => !isWhole(index)).map(({ label }) => label);
  const trouble =
    broken.length > 0
      ? `runs of ${someOf(broken)} failed or are missing`
      : "runs of another sweep were among them";
  if (outcome === "failed" || outcome === "incomplete")
    return isWhole(0) && rivals.length > 0 && broken.length > 0 && !values
      ? [`${capitalised(trouble)}, so this is about the other variants only.`, ...choose(result, rivals)]
      : [`No conclusion, as ${trouble}.`];
  if (values)
    return [
      ...gateVerdict(result),
      ...(runs.length > 0 ? rivals.flatMap((variant) => describeVariant(result, variant)) : []),
    ];
  if (rivals.length > 0) return [...choose(result, rivals), ...unmetIn(result)];
  const cost = variants[0]?.figures.costPerHour;
  const price = cost
    ? ` It costs ${formatMoney(cost.mean * hoursPerMonth)} a month${cost.trusted ? "" : ", by figures that are untrusted"}.`
    : "";
  return [`Nothing varies, so there is no variant to choose.${price}`, ...unmetIn(result)];
}
