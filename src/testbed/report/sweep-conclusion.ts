import { capitalised, formatMoney, hoursPerMonth, plural, someOf } from "../../base/wording.js";
import { monthFigures } from "../judge/figures/month.js";
import type { Candidate, Choice } from "../judge/gate/choice.js";
import { describeUnmet, describeUnproven } from "../judge/result/outcome.js";
import { isWhole, rivalsIn } from "../sweep/rivals.js";
import type { SweepResult, SweepVariant } from "../sweep/sweep-result.js";
import { describeLoopChange } from "./loop-words.js";
import { labelOf } from "./sweep-tables.js";
import { describeCost, describeVariant } from "./sweep-variant.js";

const objections: Record<Choice["passedOver"][number]["reason"], string> = {
  "misses-threshold": "misses a threshold",
  "strands-pods": "leaves more pods without a node",
  untrusted: "that is untrusted",
  luck: "that may be luck",
};

/** Puts the judge's choice into words. */
function describeChoice(result: SweepResult, rivals: Candidate[]): string[] {
  if (!result.choice) return ["No conclusion, as the costs could not be compared."];
  const { best, nearest, passedOver } = result.choice;
  const rival = (variant: number): Candidate => rivals.find((each) => each.variant === variant) as Candidate;
  const baseline = `the baseline, ${labelOf(result, 0)}`;
  const others = passedOver
    .slice(0, 2)
    .map(
      ({ variant, reason }) =>
        `${describeCost(labelOf(result, variant), rival(variant))}, but ${objections[reason]}.`,
    );
  if (best !== null) {
    const isOpen = result.thresholds.some(({ variant, verdict }) => variant === best && verdict !== "met");
    return [
      ...describeVariant(
        labelOf(result, best),
        rival(best),
        `Against the baseline (${labelOf(result, 0)}), `,
      ),
      ...(isOpen ? ["One of its thresholds could not be decided."] : []),
      ...others,
    ];
  }
  const how = rivals.some(({ isCostTrusted }) => !isCostTrusted)
    ? ", by figures that are untrusted"
    : result.seeds.length < 2
      ? ", in the one seed that ran"
      : "";
  return [
    `${result.measuresLoops ? "In cost and for pods, no" : "No"} variant is clearly better than ${baseline}${how}.`,
    ...(nearest === null ? [] : describeVariant(labelOf(result, nearest), rival(nearest))),
    ...others,
  ];
}

const mostLoopsTold = 3;

/** Of many variants, those whose loops differ most are told of. */
function describeLoops({ variants, measuresLoops }: SweepResult, rivals: Candidate[]): string[] {
  if (!measuresLoops) return [];
  const sizeOf = ({ differenceOf }: Candidate): number => Math.abs(differenceOf("loopCpuMean")?.mean ?? 0);
  const told = rivals.toSorted((a, b) => sizeOf(b) - sizeOf(a)).slice(0, mostLoopsTold);
  const rest = rivals.length - told.length;
  return [
    ...told.flatMap(({ variant, differenceOf }) => {
      const [baseline, own] = [variants[0], variants[variant]] as [SweepVariant, SweepVariant];
      return describeLoopChange({
        baseline,
        own,
        differenceOf,
        doubtOn: (name) => own.figures[name]?.doubts[0] ?? baseline.figures[name]?.doubts[0],
        whyUnseen: (name) => baseline.unmeasured[name] ?? own.unmeasured[name],
      });
    }),
    ...(rest > 0 ? [`The tables have the loops of ${plural(rest, "more variant")}.`] : []),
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
  if (thresholds.every(({ variant }) => variant === 0) && outcome !== "missed")
    return [
      `${outcome === "passed" ? "None" : "Inconclusive"}, as no threshold judges the change. Add one, such as cost: {max: +5%}.`,
    ];
  const unmet = unmetIn(result);
  return unmet.length > 0 ? unmet : [`Passed, with ${plural(thresholds.length, "threshold")} met.`];
}

function unmetIn(result: SweepResult): string[] {
  const isOfOne =
    result.variants.length === 2 &&
    result.thresholds.every(({ variant, verdict }) => variant > 0 || verdict === "met");
  const whose = (variant: number): string =>
    variant > 0 && isOfOne ? "" : `, for ${labelOf(result, variant)}`;
  const unproven = result.outcome === "missed" ? [] : result.unproven;
  // More seeds cannot mend what is unproven, so that comes first.
  return [
    ...describeUnproven(unproven.map((each) => ({ ...each, claim: each.claim + whose(each.variant) }))),
    ...describeUnmet(result.thresholds.map((each) => ({ ...each, label: each.label + whose(each.variant) }))),
  ];
}

/** Says which variant to take, what it saves, what pods pay for it, and how sure that is; or that none is better. */
export function conclusionOf(result: SweepResult): string[] {
  const { variants, runs, values, outcome } = result;
  const rivals = rivalsIn(result);
  const broken = variants.filter((_, index) => !isWhole(result, index)).map(({ label }) => label);
  const trouble =
    broken.length > 0
      ? `runs of ${someOf(broken)} failed or are missing`
      : "runs of another sweep were among them";
  if (outcome === "failed" || outcome === "incomplete")
    return result.choice && !values
      ? [
          `${capitalised(trouble)}, so this is about the other variants only.`,
          ...describeLoops(result, rivals),
          ...describeChoice(result, rivals),
        ]
      : [`No conclusion, as ${trouble}.`];
  if (values)
    return [
      ...gateVerdict(result),
      ...describeLoops(result, rivals),
      ...(runs.length > 0
        ? rivals.flatMap((rival) => describeVariant(labelOf(result, rival.variant), rival))
        : []),
    ];
  if (rivals.length > 0)
    return [...describeLoops(result, rivals), ...describeChoice(result, rivals), ...unmetIn(result)];
  const name = monthFigures.find((each) => variants[0]?.figures[each]);
  const cost = name && variants[0]?.figures[name];
  const price = cost
    ? ` ${name === "settledCostPerHour" ? "Once settled, it" : "It"} costs ${formatMoney(cost.mean * hoursPerMonth, Boolean(cost.guessed))} a month${cost.trusted ? "" : ", by figures that are untrusted"}.`
    : "";
  return [`Nothing varies, so there is no variant to choose.${price}`, ...unmetIn(result)];
}
