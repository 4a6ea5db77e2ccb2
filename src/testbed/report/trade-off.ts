import { allOf, formatMoney, formatPercent, hoursPerMonth, someOf } from "../../base/wording.js";
import { figuresShownIn } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { formatFigure, nameInWords } from "../judge/figures/format.js";
import { podFiguresThatAre } from "../judge/gate/choice.js";
import type { DifferenceOf } from "../judge/gate/choice.js";
import { resourceWords } from "../judge/gate/cuts.js";
import type { Cut } from "../judge/gate/cuts.js";
import type { Difference, Standing } from "../judge/gate/standing.js";

/** A smaller change would be shown as 0%. */
export const isSame = ({ mean, baseline }: Difference): boolean => Math.abs(mean) <= 0.0005 * baseline;

/** Returns text such as "saves $120 a month (8%), from $1,500 to $1,380". */
function describeMonth(change: Difference, isSure: boolean): string {
  const { baseline, mean } = change;
  const month = (perHour: number): string => formatMoney(perHour * hoursPerMonth, change.isGuessed);
  if (isSame(change)) return `costs the same, ${month(baseline)} a month`;
  const share = baseline > 0 ? ` (${formatPercent(mean / baseline)})` : "";
  const amount = month(Math.abs(mean));
  const verb = (word: string): string => (isSure ? `${word}s` : `may ${word}`);
  return `${mean < 0 ? `${verb("save")} ${amount}` : `${verb("cost")} ${amount} more`} a month${share}, from ${month(baseline)} to ${month(baseline + mean)}`;
}

/** Returns text such as "costs 8% less in the measured time, from $2.05 to $1.89 an hour". */
function describeHour(change: Difference, isSure: boolean): string {
  const { baseline, mean } = change;
  const hour = (amount: number): string => formatMoney(amount, change.isGuessed);
  if (isSame(change)) return `costs the same in the measured time, ${hour(baseline)} an hour`;
  const share = baseline > 0 ? `${formatPercent(mean / baseline)} ` : "";
  return `${isSure ? "costs" : "may cost"} ${share}${mean < 0 ? "less" : "more"} in the measured time, from ${hour(baseline)} to ${hour(baseline + mean)} an hour`;
}

/** Returns what follows the name of a variant. Only a whole cycle or a settled cluster stands for a month. */
export function describeCostChange(
  differenceOf: DifferenceOf,
  isSure: (name: FigureName) => boolean,
): string | undefined {
  const say = (name: FigureName, describe: typeof describeMonth): string | undefined => {
    const change = differenceOf(name);
    return change ? describe(change, isSure(name)) : undefined;
  };
  const measured = say("costPerHour", describeHour);
  const settled = say("settledCostPerHour", describeMonth);
  return (
    say("cycleCostPerHour", describeMonth) ??
    (measured && settled ? `${measured}; once settled, it ${settled}` : measured)
  );
}

const cutSentences: Record<Cut["kind"], (uses: string) => string> = {
  "smaller-requests": (uses) => `Smaller requests leave more use unserved: ${uses}.`,
  "too-few-pods": (uses) => `Too few pods leave more use unserved: ${uses}.`,
  "unknown-use": (uses) => `What smaller requests cost is not known, as no use is given for ${uses}.`,
  unrecorded: (uses) =>
    `Whether requests were cut below use is not known, as an earlier release did not record them: ${uses}.`,
};

function describeCuts(cuts: Cut[]): (string | false)[] {
  const named = ({ workload, resource }: Cut): string => `the ${resourceWords[resource]} of ${workload}`;
  return Object.entries(cutSentences).map(([kind, sentence]) => {
    const own = cuts.filter((cut) => cut.kind === kind);
    return own.length > 0 && sentence(someOf(own.map(named)));
  });
}

/** What pods pay for a change, and what they gain. */
export function describePodsPrice(differenceOf: DifferenceOf, cuts: Cut[] = []): string {
  const compared = figuresShownIn("verdict").filter((name) => differenceOf(name));
  if (compared.length === 0) return "How pods fare is not known, as no figure of theirs could be compared.";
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
    listed("Pods fare worse, with a rise in", "worse"),
    listed("Pods may fare worse, though that is not clear, with a rise in", "maybe-worse"),
    ...describeCuts(cuts),
  ].filter(Boolean);
  const isUnfinished = compared.some((name) => /least|unknown/.test(differenceOf(name)?.bound ?? ""));
  const none = `No figure for pods is worse in these runs${isUnfinished ? ", though some were still waiting or down at the end" : ""}.`;
  // Pods that get no node can drop out of the other figures, which then only look better.
  const strands = differenceOf("podsNeverBound")?.standing?.endsWith("worse");
  return [
    ...(worse.length > 0 ? worse : [none]),
    !strands && listed("Pods fare better, with a fall in", "better"),
  ]
    .filter(Boolean)
    .join(" ");
}
