import { formatTime, plural } from "../../base/wording.js";
import { figureTable } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { describeFigure } from "../judge/figures/format.js";
import { describeDifference } from "../judge/gate/pairing.js";
import { describeVerdict } from "../judge/gate/verdict.js";
import type { SweepResult, SweepRun } from "../sweep/sweep-result.js";
import type { Table } from "./tables.js";

export const headline: FigureName[] = [
  "cost",
  "nodeHours",
  "unservedCpuSeconds",
  "waitPerNewPod",
  "newPodWaitP90",
  "podsNeverBound",
  "unavailablePodSeconds",
  "recoveryTime",
  "evictions",
];

export function describeSweep({ variants, seeds, looks, spanSeconds }: SweepResult): string {
  if (seeds.length === 0) return "Only flags, priorities, groups' sizes and the minor version were compared.";
  const span = spanSeconds === null ? "" : `, each over ${formatTime(spanSeconds)} of simulated time`;
  const interval =
    seeds.length > 1
      ? `, paired by seed, with its 95% interval${looks > 1 ? `, widened for up to ${looks} looks as seeds were added` : ""}`
      : "";
  return `${plural(variants.length, "variant")} by ${plural(seeds.length, "seed")}${span}. A difference is from the baseline${interval}.`;
}

export const labelOf = ({ variants }: SweepResult, index: number): string => variants[index]?.label ?? "";

export function meansTable({ variants, seeds, runs }: SweepResult, names: FigureName[]): Table {
  const measured = names.filter((name) =>
    runs.some(({ figures, lowerBounds }) => (figures?.[name] ?? lowerBounds[name]) !== undefined),
  );
  const rows = measured.flatMap((name) =>
    variants.map(({ label, figures: { [name]: figure }, unmeasured }, index) => {
      const { difference, trusted = true, count = 0 } = figure ?? {};
      const used = difference?.count ?? count;
      const remarks = [
        !trusted && "untrusted",
        index === 0 ? "baseline" : difference?.verdict,
        figure?.kind === "at-least" ? figure.reason : unmeasured[name],
        figure && used < seeds.length && `${used} of ${seeds.length} seeds`,
      ];
      return [
        index === 0 ? figureTable[name].label : "",
        label,
        figure ? describeFigure(name, figure) : "-",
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
    footnote:
      result.seeds.length > 1 && result.thresholds.some(({ title }) => title.includes("% against"))
        ? "A limit in percent is taken of each seed's own baseline, so its interval differs a little from the figure's."
        : undefined,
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
      .map((run) => [run.id, labelOf(result, run.variant), run.reading, troubleOf(run)]),
  };
}
