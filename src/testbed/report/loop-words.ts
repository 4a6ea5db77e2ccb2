import { allOf, formatPercent } from "../../base/wording.js";
import { figureNames, figureTable } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { formatFigure, nameInWords } from "../judge/figures/format.js";
import type { DifferenceOf } from "../judge/gate/choice.js";
import { changedParts, isClear } from "../judge/gate/loop-parts.js";
import type { LoopPart } from "../judge/gate/loop-parts.js";
import { describeDifference, formatShare } from "../judge/gate/pairing.js";
import { noticeable } from "../judge/gate/standing.js";
import type { Difference } from "../judge/gate/standing.js";

/** One side of a sweep or a comparison. */
export interface LoopSide {
  label: string;
  autoscalerDigest?: string;
  loopParts: Record<string, LoopPart>;
}

interface LoopChange {
  baseline: LoopSide;
  own: LoopSide;
  differenceOf: DifferenceOf;
  /** Returns the first doubt that either side has on a figure. */
  doubtOn: (name: FigureName) => string | undefined;
  /** Why a figure could not be compared. */
  whyUnseen: (name: FigureName) => string | undefined;
}

export const loopFigures = figureNames.filter((name) => figureTable[name].topic === "loop");

const mostNamed = 3;

function namesOf({ baseline, own }: LoopChange): [baseline: string, own: string] {
  const areTwo = baseline.autoscalerDigest !== own.autoscalerDigest;
  const nameOf = ({ label, autoscalerDigest }: LoopSide): string =>
    areTwo && autoscalerDigest ? `${label} (build ${autoscalerDigest})` : label;
  return [nameOf(baseline), nameOf(own)];
}

function describeLead(change: LoopChange, name: FigureName, difference: Difference): string {
  const { baseline, mean, interval } = difference;
  const [first, second] = namesOf(change);
  const words = nameInWords(name);
  const [before, after] = [formatFigure(name, baseline), formatFigure(name, baseline + mean)];
  if (!interval)
    return `In one run each, the ${words} is ${before} for ${first} and ${after} for ${second}, a difference of ${formatShare(mean / baseline)} that may be luck.`;
  const finding = isClear(difference)
    ? `has ${formatPercent(mean / baseline)} ${mean > 0 ? "more" : "less"} ${words}`
    : `shows no clear difference in ${words}`;
  const bounds = interval.map((end) => formatShare(end / baseline)).join(" to ");
  return `Against ${first}, ${second} ${finding}: ${after} against ${before}, with a 95% interval of ${bounds}.`;
}

function describeFunctions({ own, differenceOf, doubtOn }: LoopChange, isLeadClear: boolean): string[] {
  const changed = changedParts(own.loopParts, differenceOf("loopMean")?.baseline ?? Infinity);
  if (changed.length === 0)
    return isLeadClear
      ? [
          "No function that the autoscaler times has clearly changed. More seeds may show one, and --profile shows the other functions.",
        ]
      : [];
  const named = changed
    .slice(0, mostNamed)
    .map(([name, difference]) => `${name} by ${describeDifference("loopMean", difference, false)}`);
  return [
    `A loop's time changes in ${allOf(named)}${doubtOn("loopMean") ? ", by times that are untrusted" : ""}.`,
  ];
}

/** Among several figures, one often differs a little by luck, so only a large change is named. */
function describeOthers({ differenceOf, doubtOn }: LoopChange, lead: FigureName, opening: string): string[] {
  const named = loopFigures.flatMap((name) => {
    const difference = differenceOf(name);
    return name !== lead &&
      isClear(difference) &&
      Math.abs(difference.mean) > noticeable.other * difference.baseline
      ? `${nameInWords(name)} by ${describeDifference(name, difference, true)}${doubtOn(name) ? " (untrusted)" : ""}`
      : [];
  });
  return named.length > 0 ? [`${opening} ${allOf(named)}.`] : [];
}

/** Says whether the loop got cheaper or dearer, and in which function. CPU time leads, as a busy machine moves it least. */
export function describeLoopChange(change: LoopChange): string[] {
  const lead = change.differenceOf("loopCpuMean")?.baseline ? "loopCpuMean" : "loopMean";
  const difference = change.differenceOf(lead);
  if (!difference?.baseline)
    return [
      `The loops of ${allOf(namesOf(change))} cannot be compared: ${change.whyUnseen(lead) ?? "they took no time"}.`,
    ];
  const doubt = change.doubtOn(lead);
  return [
    describeLead(change, lead, difference),
    ...(doubt ? [`That is untrusted. ${doubt}`] : []),
    // One run of each cannot tell a function's change from luck.
    ...(difference.interval ? describeFunctions(change, isClear(difference)) : []),
    ...describeOthers(change, lead, difference.interval ? "It also changes" : "The two runs also differ in"),
  ];
}
