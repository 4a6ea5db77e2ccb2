import { capitalised, formatMoney, hoursPerMonth, plural, someOf } from "../../base/wording.js";
import { describeUnmet } from "../judge/result/outcome.js";
import type { SweepResult, SweepVariant } from "../sweep/sweep-result.js";
import { labelOf } from "./sweep-tables.js";
import {
  arePodsDoubted,
  costChangeOf,
  costDirection,
  describeCost,
  describeVariant,
  differencesOf,
  isTrusted,
} from "./sweep-variant.js";
import { directionOf, podFiguresGoing } from "./trade-off.js";

/** Why a variant cannot be the answer, however cheap it is. */
function objectionTo({ thresholds, variants }: SweepResult, variant: SweepVariant): string | undefined {
  if (thresholds.some((each) => variants[each.variant] === variant && each.verdict === "missed"))
    return "misses a threshold";
  return directionOf(differencesOf(variant)("podsNeverBound"), 0) === "higher"
    ? "leaves more pods without a node"
    : undefined;
}

const looksCheaper = (variant: SweepVariant): boolean => costDirection(variant)?.endsWith("lower") === true;

const helpsPods = (result: SweepResult, variant: SweepVariant): boolean =>
  !arePodsDoubted(result, variant) &&
  podFiguresGoing(differencesOf(variant), "lower").length > 0 &&
  podFiguresGoing(differencesOf(variant), "higher").length === 0;

/** Why the first two of them that look cheaper are not the answer. */
const passedOver = (result: SweepResult, variants: SweepVariant[]): string[] =>
  variants
    .filter(looksCheaper)
    .slice(0, 2)
    .map((variant) => {
      const doubt = isTrusted(variant, "costPerHour") ? "that may be luck" : "that is untrusted";
      return `${describeCost(variant)}, but ${objectionTo(result, variant) ?? doubt}.`;
    });

/** The cheapest that is clearly cheaper; or else one that serves pods better for no more. */
function choose(result: SweepResult, rivals: SweepVariant[]): string[] {
  if (!rivals.some(costChangeOf)) return ["No conclusion, as the costs could not be compared."];
  const baseline = `the baseline, ${labelOf(result, 0)}`;
  const byCost = rivals.toSorted(
    (a, b) => (costChangeOf(a)?.mean ?? Infinity) - (costChangeOf(b)?.mean ?? Infinity),
  );
  const fit = byCost.filter((variant) => !objectionTo(result, variant));
  const trusted = fit.filter((variant) => costChangeOf(variant) && isTrusted(variant, "costPerHour"));
  const best =
    trusted.find((variant) => costDirection(variant) === "lower") ??
    trusted.find((variant) => helpsPods(result, variant) && !costDirection(variant));
  if (best) {
    const isOpen = result.thresholds.some(
      (each) => result.variants[each.variant] === best && each.verdict !== "met",
    );
    return [
      ...describeVariant(result, best, `, against ${baseline}`),
      ...(isOpen ? ["One of its thresholds could not be decided."] : []),
      ...passedOver(result, byCost.slice(0, byCost.indexOf(best))),
    ];
  }
  const nearest = fit.find(looksCheaper) ?? fit.find((variant) => helpsPods(result, variant));
  const isDoubted = rivals.some((variant) => !isTrusted(variant, "costPerHour"));
  const how = isDoubted
    ? ", by figures that are untrusted"
    : result.seeds.length < 2
      ? ", in the one seed that ran"
      : "";
  return [
    `No variant is clearly better than ${baseline}${how}.`,
    ...(nearest ? describeVariant(result, nearest) : []),
    ...passedOver(
      result,
      byCost.filter((variant) => variant !== nearest),
    ),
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
