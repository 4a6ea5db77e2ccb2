import { formatTime, plural, someOf } from "../../base/wording.js";
import { formatShare } from "../judge/gate/pairing.js";
import type { SweepResult, SweepVariant } from "../sweep/sweep-result.js";
import { labelOf } from "./sweep-tables.js";
import type { Table } from "./tables.js";

/** What the reader of a pull request that changes the autoscaler's values sees first. */
export interface Lead {
  verdict: string;
  changes: Table;
  costs: string[];
  warnings: string[];
}

const monthSeconds = 730 * 3600;

function verdictOf(result: SweepResult): string {
  const { outcome, thresholds, runs, variants } = result;
  function listed(verdict: string): string {
    const all = thresholds.filter((each) => each.verdict === verdict);
    const said = all.slice(0, 3).map(({ title, detail, variant }) => {
      const whose = variant > 0 && variants.length === 2 ? "" : ` of ${labelOf(result, variant)}`;
      return `Wanted${whose}: ${title}. Seen: ${detail.replace(/\.$/, "")}.`;
    });
    return said.join(" ") + (all.length > 3 ? ` The table has ${all.length - 3} more.` : "");
  }
  if (outcome === "failed" || outcome === "incomplete") return "None, as runs failed or are missing.";
  if (outcome === "missed") return `Missed. ${listed("missed")}`;
  if (runs.length === 0)
    return outcome === "passed"
      ? "The files come to the same settings, so no lab was started."
      : "Inconclusive. The files differ only in what a lab cannot try, so none was started.";
  const untried = result.values?.changes.filter((each) => each.untried).map(({ setting }) => setting) ?? [];
  if (untried.length > 0) return `Inconclusive, as a lab cannot try the change in ${someOf(untried)}.`;
  if (outcome === "inconclusive") return `Inconclusive. ${listed("inconclusive")}`;
  return thresholds.some(({ variant }) => variant > 0)
    ? `Passed, with ${plural(thresholds.length, "threshold")} met.`
    : "None, as no threshold judges the change. Add one, such as cost: {max: +5%}.";
}

const money = (amount: number): string =>
  amount.toLocaleString("en", { maximumFractionDigits: Math.abs(amount) < 10 ? 2 : 0 });
const signed = (amount: number): string => (amount < 0 ? "" : "+") + money(amount);

function costOf({ label, figures: { cost, podsNeverBound } }: SweepVariant, spanSeconds: number): string {
  if (!cost?.difference) return `The cost of ${label} could not be compared.`;
  const { mean, baseline, interval, verdict } = cost.difference;
  const monthly = (amount: number): number => (amount * monthSeconds) / spanSeconds;
  const remarks = [
    baseline > 0 && formatShare(mean / baseline),
    interval && `95% interval ${interval.map((each) => signed(monthly(each))).join(" to ")}`,
    verdict !== "higher" && verdict !== "lower" && verdict,
    !cost.trusted && "untrusted",
  ];
  const unbound = podsNeverBound?.difference?.mean ?? 0;
  const caveat = unbound > 0 ? ` It leaves ${Number(unbound.toPrecision(3))} more pods without a node.` : "";
  return `Cost per month with ${label}: ${signed(monthly(mean))}, from ${money(monthly(baseline))} to ${money(monthly(baseline + mean))} (${remarks.filter(Boolean).join("; ")}).${caveat}`;
}

/** Undefined unless files of values are compared. */
export function leadOf(result: SweepResult): Lead | undefined {
  const { values, variants, spanSeconds } = result;
  if (!values) return undefined;
  const isPair = variants.length === 2;
  return {
    verdict: verdictOf(result),
    changes: {
      header: ["Setting", labelOf(result, 0), isPair ? labelOf(result, 1) : "Becomes", "Remarks"],
      rows: values.changes.map(({ variant, setting, from, to, untried }) => [
        setting,
        from,
        to,
        [!isPair && `in ${labelOf(result, variant)}`, untried && `not tried: ${untried}`]
          .filter(Boolean)
          .join("; "),
      ]),
    },
    costs: spanSeconds
      ? [
          ...variants.slice(1).map((variant) => costOf(variant, spanSeconds)),
          `That takes a month to be 730 hours like the scenario's ${formatTime(spanSeconds)}, at its prices.`,
        ]
      : [],
    warnings: values.warnings.map((text) => `Warning: ${text}`),
  };
}
