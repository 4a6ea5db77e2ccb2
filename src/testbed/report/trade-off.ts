import { allOf, formatMoney, formatPercent } from "../../base/wording.js";
import { figuresShownIn } from "../judge/figures/figures.js";
import { formatFigure, nameInWords } from "../judge/figures/format.js";
import { podFiguresThatAre } from "../judge/gate/choice.js";
import type { DifferenceOf } from "../judge/gate/choice.js";
import type { Standing } from "../judge/gate/standing.js";

/** Returns text such as "saves $120 a month (8%), from $1,500 to $1,380". */
export function describeCostChange(before: number, after: number, isSure = true): string {
  const change = after - before;
  const share = before > 0 ? ` (${formatPercent(change / before)})` : "";
  if (Math.abs(change) <= 1e-6 * before) return `costs the same, ${formatMoney(before)} a month`;
  const amount = formatMoney(Math.abs(change));
  const verb = (word: string): string => (isSure ? `${word}s` : `may ${word}`);
  return `${change < 0 ? `${verb("save")} ${amount}` : `${verb("cost")} ${amount} more`} a month${share}, from ${formatMoney(before)} to ${formatMoney(after)}`;
}

/** What pods pay for a change, and what they gain. */
export function describePodsPrice(differenceOf: DifferenceOf): string {
  const compared = figuresShownIn("verdict").filter((name) => differenceOf(name));
  if (compared.length === 0) return "What pods pay is not known, as no figure of theirs could be compared.";
  function listed(opening: string, standing: Standing): string | false {
    const changes = podFiguresThatAre(standing, differenceOf).map((name) => {
      const { baseline = 0, mean = 0, bound } = differenceOf(name) ?? {};
      const before = formatFigure(name, baseline);
      const after = formatFigure(name, baseline + mean);
      const more = (side: string): string => (bound === side || bound === "unknown" ? " or more" : "");
      return `${nameInWords(name)} from ${before}${more("at most")} to ${after}${more("at least")}`;
    });
    return changes.length > 0 && `${opening} ${allOf(changes)}.`;
  }
  const worse = [
    listed("Pods pay with a rise in", "worse"),
    listed("They may pay, though that is not clear, with a rise in", "maybe-worse"),
  ].filter(Boolean);
  const isUnfinished = compared.some((name) => /least|unknown/.test(differenceOf(name)?.bound ?? ""));
  const none = `Pods pay nothing that these runs show${isUnfinished ? ", though some were still waiting or down at the end" : ""}.`;
  return [...(worse.length > 0 ? worse : [none]), listed("They gain by a fall in", "better")]
    .filter(Boolean)
    .join(" ")
    .replace(/^They/, "Pods");
}
