import { figureNames, figureTable, formatFigure } from "./figures.js";
import { describeThreshold, differences } from "./result.js";
import type { Result } from "./result.js";

/** Shown both in the terminal and in the HTML reports. */
export interface Table {
  header: string[];
  rows: string[][];
}

export function figuresTable({ figures, thresholds }: Result): Table {
  const rows = figureNames.map((name) => {
    const threshold = thresholds.find(({ figure }) => figure === name);
    const verdict = threshold ? `${threshold.met ? "met" : "MISSED"}: ${describeThreshold(threshold)}` : "";
    return [figureTable[name][0], formatFigure(name, figures[name]), verdict];
  });
  return { header: ["Figure", "Value", "Threshold"], rows };
}

export function differencesTable(first: Result, second: Result): Table {
  const rows = differences(first, second).map(({ figure, a, b, difference }) => {
    const sign = (difference ?? 0) > 0 ? "+" : "";
    const relative = a && difference ? ` (${sign}${Math.round((difference / a) * 100)}%)` : "";
    return [
      figureTable[figure][0],
      formatFigure(figure, a),
      formatFigure(figure, b),
      sign + formatFigure(figure, difference) + relative,
    ];
  });
  return { header: ["Figure", "A", "B", "B - A"], rows };
}

export function setupTable(header: string[], results: Result[]): Table {
  const row = (label: string, cell: (result: Result) => string): string[] => [label, ...results.map(cell)];
  const programs = [...new Set(results.flatMap(({ versions }) => Object.keys(versions)))];
  const rows = [
    row("Scenario", ({ name }) => name),
    row("Outcome", ({ outcome }) => outcome),
    row("Started", ({ startedAt }) => startedAt),
    row("Seed", ({ seed }) => String(seed)),
    ...programs.map((program) => row(program, ({ versions }) => versions[program] ?? "-")),
    row("Autoscaler flags", ({ autoscalerFlags }) => autoscalerFlags.join("\n")),
  ];
  return { header, rows };
}
