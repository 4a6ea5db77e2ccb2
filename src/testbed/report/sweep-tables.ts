import { formatTime } from "../../base/wording.js";
import { figureTable, formatFigure } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { describeVerdict } from "../judge/gate/relative.js";
import type { SweepResult, SweepRun } from "../sweep/summary.js";
import { describeDifference } from "../sweep/verdicts.js";
import type { Table } from "./tables.js";

export const headline: FigureName[] = [
  "cost",
  "nodeHours",
  "podWaitMean",
  "podWaitP90",
  "unavailablePodSeconds",
  "evictions",
];

export function describeSweep({ variants, seeds, spanSeconds }: SweepResult): string {
  const span = spanSeconds === null ? "" : `, each over ${formatTime(spanSeconds)} of simulated time`;
  return `${variants.length} variants by ${seeds.length} seeds${span}. A difference is from the baseline, paired by seed, with its 95% interval.`;
}

export const labelOf = ({ variants }: SweepResult, index: number): string => variants[index]?.label ?? "";

export function meansTable({ variants, seeds }: SweepResult, names: FigureName[]): Table {
  const measured = names.filter((name) => variants.some(({ figures }) => figures[name]));
  const rows = measured.flatMap((name) =>
    variants.map(({ label, figures: { [name]: figure } }, index) => {
      const { difference, trusted = true, count = 0 } = figure ?? {};
      const used = difference?.count ?? count;
      const remarks = [
        !trusted && "untrusted",
        index === 0 ? "baseline" : difference?.verdict,
        used < seeds.length && `${used} of ${seeds.length} seeds`,
      ];
      return [
        index === 0 ? figureTable[name].label : "",
        label,
        formatFigure(name, figure?.mean),
        difference ? describeDifference(name, difference, false) : "",
        difference?.baseline ? describeDifference(name, difference, true) : "",
        remarks.filter(Boolean).join("; "),
      ];
    }),
  );
  return { header: ["Figure", "Variant", "Mean", "Difference", "Relative", "Reading"], rows };
}

export function thresholdsTable(result: SweepResult): Table {
  return {
    header: ["Threshold", "Variant", "Verdict", "Seen"],
    rows: result.thresholds.map((each) => [
      each.title,
      labelOf(result, each.variant),
      describeVerdict(each),
      each.detail,
    ]),
  };
}

export const troubleOf = ({ error, untrusted }: SweepRun): string =>
  error?.split("\n")[0] ?? (untrusted.length > 0 ? `untrusted: ${untrusted.join(", ")}` : "");

/** The runs that are missing, failed or untrusted. */
export function troubleTable(result: SweepResult): Table {
  return {
    header: ["Run", "Variant", "Outcome", "Remarks"],
    rows: result.runs
      .filter((run) => run.outcome === "missing" || troubleOf(run))
      .map((run) => [run.id, labelOf(result, run.variant), run.outcome, troubleOf(run)]),
  };
}
