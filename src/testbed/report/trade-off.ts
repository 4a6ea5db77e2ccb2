import { allOf, formatMoney, formatPercent } from "../../base/wording.js";
import { figuresShownIn } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { formatFigure, nameInWords } from "../judge/figures/format.js";
import type { Difference } from "../judge/gate/pairing.js";

/** How a figure differs from the baseline's, if the two can be compared. */
export type DifferenceOf = (name: FigureName) => Difference | null | undefined;

export const podFigures = figuresShownIn("verdict");

/** Without an interval that says more, a smaller change is taken as none. */
export const noticeable = { cost: 0.005, pods: 0.05 };

export function directionOf(
  difference: Difference | null | undefined,
  least: number,
): "higher" | "lower" | "maybe higher" | "maybe lower" | undefined {
  if (!difference) return undefined;
  const { verdict, mean, baseline, interval, bound } = difference;
  if (verdict === "higher" || verdict === "lower") return verdict;
  if (Math.abs(mean) <= least * Math.abs(baseline) + 1e-9) return undefined;
  // A figure that had not finished may yet pass the other.
  const isOpen = interval !== null || (bound !== undefined && bound !== (mean > 0 ? "at least" : "at most"));
  return `${isOpen ? "maybe " : ""}${mean > 0 ? "higher" : "lower"}`;
}

/** As "saves $120 a month (8%), from $1,500 to $1,380". */
export function describeCostChange(before: number, after: number, isSure = true): string {
  const [change, share] = [
    after - before,
    before > 0 ? ` (${formatPercent((after - before) / before)})` : "",
  ];
  if (Math.abs(change) <= 1e-6 * before) return `costs the same, ${formatMoney(before)} a month`;
  const amount = formatMoney(Math.abs(change));
  const verb = (word: string): string => (isSure ? `${word}s` : `may ${word}`);
  return `${change < 0 ? `${verb("save")} ${amount}` : `${verb("cost")} ${amount} more`} a month${share}, from ${formatMoney(before)} to ${formatMoney(after)}`;
}

export const podFiguresGoing = (
  differenceOf: DifferenceOf,
  direction: ReturnType<typeof directionOf>,
): FigureName[] =>
  podFigures.filter((name) => directionOf(differenceOf(name), noticeable.pods) === direction);

/** What pods pay for a change, and what they gain. */
export function describePodsPrice(differenceOf: DifferenceOf): string {
  const compared = podFigures.filter((name) => differenceOf(name));
  if (compared.length === 0) return "What pods pay is not known, as no figure of theirs could be compared.";
  function listed(opening: string, direction: ReturnType<typeof directionOf>): string | false {
    const changes = podFiguresGoing(differenceOf, direction).map((name) => {
      const { baseline = 0, mean = 0, bound } = differenceOf(name) ?? {};
      const [before, after] = [formatFigure(name, baseline), formatFigure(name, baseline + mean)];
      const more = (side: string): string => (bound === side || bound === "unknown" ? " or more" : "");
      return `${nameInWords(name)} from ${before}${more("at most")} to ${after}${more("at least")}`;
    });
    return changes.length > 0 && `${opening} ${allOf(changes)}.`;
  }
  const worse = [
    listed("Pods pay with a rise in", "higher"),
    listed("They may pay, though that is not clear, with a rise in", "maybe higher"),
  ].filter(Boolean);
  const isUnfinished = compared.some((name) => /least|unknown/.test(differenceOf(name)?.bound ?? ""));
  const none = `Pods pay nothing that these runs show${isUnfinished ? ", though some were still waiting or down at the end" : ""}.`;
  return [...(worse.length > 0 ? worse : [none]), listed("They gain by a fall in", "lower")]
    .filter(Boolean)
    .join(" ")
    .replace(/^They/, "Pods");
}
