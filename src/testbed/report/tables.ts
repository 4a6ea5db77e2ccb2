import { figureNames, figureTable, formatFigure } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { describeThreshold } from "../judge/gate/bounds.js";
import { pathOf } from "../judge/result/result-schema.js";
import type { Result, Threshold } from "../judge/result/result-schema.js";

/** Shown both in the terminal and in the HTML reports. */
export interface Table {
  header: string[];
  rows: string[][];
  /** In a page, where each row's first cell leads. */
  links?: (string | undefined)[];
}

/** The run's figures, and then the thresholds on its parts. */
export function figuresTable({ figures, thresholds, unmeasured, fidelity }: Result): Table {
  function row(
    label: string,
    figure: FigureName,
    value: number | null | undefined,
    threshold: Threshold | undefined,
  ): string[] {
    const verdict = threshold && `${threshold.met ? "met" : "MISSED"}: ${describeThreshold(threshold)}`;
    const isDoubted = threshold ? threshold.trusted === false : fidelity.figures.includes(figure);
    const remarks = [verdict, isDoubted && "untrusted", unmeasured[pathOf(threshold?.scope, figure)]];
    return [label, formatFigure(figure, value), remarks.filter(Boolean).join("; ")];
  }
  const rows = [
    ...figureNames.map((name) =>
      row(
        figureTable[name].label,
        name,
        figures[name],
        thresholds.find(({ scope, figure }) => !scope && figure === name),
      ),
    ),
    ...thresholds
      .filter(({ scope }) => scope)
      .map((each) => row(pathOf(each.scope, each.figure), each.figure, each.value, each)),
  ];
  return { header: ["Figure", "Value", "Remarks"], rows };
}

export function partTable(title: string, parts: Result["groups"], columns: FigureName[]): Table {
  return {
    header: [title, ...columns.map((name) => figureTable[name].label)],
    rows: Object.entries(parts).map(([name, figures]) => [
      name,
      ...columns.map((column) => formatFigure(column, figures[column])),
    ]),
  };
}

export function setupTable(header: string[], results: Result[]): Table {
  const row = (label: string, cell: (result: Result) => string): string[] => [label, ...results.map(cell)];
  const programs = [...new Set(results.flatMap(({ versions }) => Object.keys(versions)))];
  const rows = [
    row("Scenario", ({ name }) => name),
    row("Outcome", ({ outcome }) => outcome),
    row("Started", ({ startedAt }) => startedAt),
    row("Seed", ({ seed }) => String(seed)),
    row("Speed", ({ speed }) => String(speed)),
    ...programs.map((program) => row(program, ({ versions }) => versions[program] ?? "-")),
    row("Autoscaler flags", ({ autoscalerFlags }) => autoscalerFlags.join("\n")),
  ];
  return { header, rows };
}
