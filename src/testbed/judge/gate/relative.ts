import { plainValue } from "../figures/figure.js";
import type { FigureName } from "../figures/figures.js";
import { formatPlainly, nameInWords } from "../figures/format.js";
import { pathOf } from "../figures/scope.js";
import { deletedWhileWaiting } from "../figures/waits.js";
import { countToDecide, estimate, mostSeeds } from "./estimate.js";
import { guessDoubts } from "./guesses.js";
import { boundOf, describeDifference, formatChange, formatShare, isGuessedIn } from "./pairing.js";
import type { Pairing } from "./pairing.js";
import type { Verdict } from "./verdict.js";

/** How far a figure may lie from the baseline's: in its own unit, or as a share of the baseline. */
export interface RelativeThreshold {
  scope?: string;
  figure: FigureName;
  side: "min" | "max";
  amount: number;
  isShare: boolean;
}

export function namesOf({
  scope,
  figure,
  side,
  amount,
  isShare,
}: RelativeThreshold): Pick<Verdict, "title" | "label"> {
  const limit = (plain: string): string =>
    `at ${side === "max" ? "most" : "least"} ${isShare ? formatShare(amount) : plain} against the baseline`;
  return {
    title: `${pathOf(scope, figure)} is ${limit((amount < 0 ? "" : "+") + formatPlainly(figure, amount))}`,
    label: `${nameInWords(figure, scope)} ${limit(formatChange(figure, amount))}`,
  };
}

export interface RelativeVerdict extends Verdict {
  /** For an inconclusive one that more seeds can decide, about how many in all. */
  seedsNeeded?: number;
  /** Whether the mean is inside the limit, however sure that is. Only a relative threshold has this. */
  isInside?: boolean;
  /** Whether each seed is past the limit. Only a relative threshold has this. */
  isAlwaysPast?: boolean;
}

/** Each seed is held against its own baseline's limit, so that the luck of the baseline is in the interval too. */
function weigh(
  threshold: RelativeThreshold,
  pairing: Pairing,
): { excesses: number[]; seen: string; mayWorsen: boolean; mayImprove: boolean } {
  const { figure, side, amount, isShare } = threshold;
  const { baseline, own, values, looks } = pairing;
  const limitAt = (base: number): number => (isShare ? amount * Math.abs(base) : amount);
  const beyond = values.map((each) => each.own - each.base - limitAt(each.base));
  const shown = estimate(
    beyond.map((each) => each + limitAt(baseline.mean)),
    looks,
  );
  const [worsens, improves] = side === "max" ? [own, baseline] : [baseline, own];
  const reasons = [own, baseline].flatMap((mean) => (mean.kind === "at-least" ? [mean.reason] : []));
  return {
    excesses: side === "max" ? beyond : beyond.map((each) => -each),
    seen: [
      describeDifference(
        figure,
        { ...shown, baseline: baseline.mean, bound: boundOf(pairing), isGuessed: isGuessedIn(pairing) },
        isShare,
      ),
      ...reasons.slice(0, 1),
    ].join("; "),
    mayWorsen: worsens.kind === "at-least",
    mayImprove: improves.kind === "at-least",
  };
}

const doubtsIn = ({ amount, isShare }: RelativeThreshold, pairing: Pairing): string[] => [
  ...pairing.own.doubts,
  ...pairing.baseline.doubts,
  ...(isShare ? guessDoubts(pairing, 1 + amount, 0) : guessDoubts(pairing, 1, amount)),
];
const haveNumbers = ({ baseline, own }: Pairing): boolean =>
  plainValue(baseline) !== null && plainValue(own) !== null;

const adviceOnBound = ({ baseline, own }: Pairing): string =>
  [baseline, own].some((mean) => mean.kind === "at-least" && mean.reason.endsWith(deletedWhileWaiting))
    ? "Hold the load until its pods have nodes, or gate on unavailablePodSeconds."
    : "Let the runs go on for longer.";

/** Met only if the whole interval is inside the limit, and missed only if it is wholly past it. */
export function judgeSeeds(threshold: RelativeThreshold, pairing: Pairing | string): RelativeVerdict {
  const names = namesOf(threshold);
  const verdict = "inconclusive";
  if (typeof pairing === "string")
    return { ...names, verdict, met: false, trusted: true, detail: `cannot be judged: ${pairing}` };
  const { excesses, seen, mayWorsen, mayImprove } = weigh(threshold, pairing);
  const { mean, interval } = estimate(excesses, pairing.looks);
  const [doubt] = doubtsIn(threshold, pairing);
  const isInside = mean <= pairing.dust;
  const isAlwaysPast = excesses.every((excess) => excess > pairing.dust);
  const about = { ...names, trusted: doubt === undefined, isInside, isAlwaysPast };
  if (!interval)
    return {
      ...about,
      verdict,
      met: false,
      detail: `${seen}; one seed gives no interval, so use at least 2`,
    };

  const canBeDecided = about.trusted && !(isInside ? mayWorsen : mayImprove);
  if (canBeDecided && interval[1] <= pairing.dust)
    return { ...about, verdict: "met", met: true, detail: seen };
  if (canBeDecided && interval[0] > pairing.dust)
    return { ...about, verdict: "missed", met: false, detail: seen };
  const met = isInside && haveNumbers(pairing);
  if (!canBeDecided)
    return {
      ...about,
      verdict,
      met,
      detail: `${seen}; more seeds cannot decide it. ${doubt ?? adviceOnBound(pairing)}`,
    };
  const seedsNeeded = countToDecide(excesses, pairing.looks);
  const advice =
    seedsNeeded < mostSeeds
      ? `about ${seedsNeeded} seeds would decide it`
      : `it is so near the limit that ${mostSeeds} seeds may not decide it`;
  return { ...about, verdict, met, detail: `${seen}; ${advice}`, seedsNeeded };
}

/** Seeds that happen to agree give a narrow interval, whatever the next would have shown. */
export function heldToSeeds(verdict: RelativeVerdict, count: number, least: number): RelativeVerdict {
  if (verdict.verdict !== "met" || count >= least) return verdict;
  const detail = `${verdict.detail}; a pass takes ${least} seeds`;
  return { ...verdict, verdict: "inconclusive", detail, seedsNeeded: least };
}

/** Two single runs have no interval, so they are judged as one run is against its bounds. */
export function judgeSingles(threshold: RelativeThreshold, pairing: Pairing | string): Verdict {
  const names = namesOf(threshold);
  if (typeof pairing === "string")
    return { ...names, verdict: "missed", met: false, trusted: true, detail: pairing };
  const { excesses, seen, mayWorsen } = weigh(threshold, pairing);
  const doubts = doubtsIn(threshold, pairing);
  const met = excesses.every((excess) => excess <= pairing.dust) && (!mayWorsen || haveNumbers(pairing));
  const trusted = doubts.length === 0;
  const restsOnGuess = doubts.length > pairing.own.doubts.length + pairing.baseline.doubts.length;
  const verdict = !met && !restsOnGuess ? "missed" : met && trusted && !mayWorsen ? "met" : "inconclusive";
  return { ...names, verdict, met, trusted, detail: [seen, ...doubts.slice(0, 1)].join(". ") };
}

/**
 * A phase that ends in a wait lasts longer when things go worse, and cutting it to a common span hides that. So it must
 * also meet its limit over its whole length.
 */
export function withWholePhase(cut: RelativeVerdict, whole: RelativeVerdict): RelativeVerdict {
  if (cut.verdict === "missed" || whole.verdict === "met" || whole.detail === cut.detail) return cut;
  return {
    ...cut,
    verdict: "inconclusive",
    met: cut.met && whole.met,
    detail: `${cut.detail.replace(/\.$/, "")}. Over each run's whole phase: ${whole.detail}`,
    seedsNeeded: cut.verdict === "met" ? whole.seedsNeeded : cut.seedsNeeded,
  };
}
