import { isSeen } from "../judge/figures/figure.js";
import { figureNames, figureTable, occasional } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { describeFigure, remarksOn } from "../judge/figures/format.js";
import { pathOf } from "../judge/figures/scope.js";
import type { Part } from "../judge/figures/scope.js";
import { describeThreshold } from "../judge/gate/bounds.js";
import { describeOutcome, describeVerdict } from "../judge/gate/verdict.js";
import { speedOf } from "../judge/result/result-schema.js";
import type { Result, Threshold } from "../judge/result/result-schema.js";
import { figuresIn } from "../judge/result/stored-figures.js";

/** Shown both in the terminal and in the HTML reports. */
export interface Table {
  header: string[];
  rows: string[][];
  /** In a page, where each row's first cell leads. */
  links?: (string | undefined)[];
  footnote?: string;
}

/** The run's figures, and then the thresholds on its parts. */
export function figuresTable(result: Result): Table {
  const { thresholds } = result;
  const figureAt = figuresIn(result);
  function row(label: string, name: FigureName, threshold: Threshold | undefined): string[] {
    const figure = figureAt(name, threshold?.scope);
    const verdict = threshold
      ? [`${describeVerdict({ ...threshold, trusted: true })}: ${describeThreshold(threshold)}`]
      : [];
    return [label, describeFigure(name, figure), [...verdict, ...remarksOn(figure)].join("; ")];
  }
  const rows = [
    ...figureNames.flatMap((name) => {
      const threshold = thresholds.find(({ scope, figure }) => !scope && figure === name);
      const isIdle = occasional.includes(name) && !threshold && !isSeen(figureAt(name));
      return isIdle ? [] : [row(figureTable[name].label, name, threshold)];
    }),
    ...thresholds
      .filter(({ scope }) => scope)
      .map((each) => row(pathOf(each.scope, each.figure), each.figure, each)),
  ];
  return { header: ["Figure", "Value", "Remarks"], rows };
}

/** A star marks an untrusted figure. */
export function partTable(result: Result, part: "phases" | Part, wanted: FigureName[]): Table {
  const figureAt = figuresIn(result);
  const names = part === "phases" ? result.phases.map(({ name }) => name) : Object.keys(result[part]);
  const columns = wanted.filter(
    (column) =>
      !occasional.includes(column) || names.some((name) => isSeen(figureAt(column, `${part}.${name}`))),
  );
  const notes = new Set<string>();
  function cell(name: string, column: FigureName): string {
    const figure = figureAt(column, `${part}.${name}`);
    for (const note of figure.doubts) notes.add(note);
    return describeFigure(column, figure) + (figure.doubts.length > 0 ? "*" : "");
  }
  const rows = names.map((name) => [name, ...columns.map((column) => cell(name, column))]);
  const title = { phases: "Phase", workloads: "Workload", groups: "Group", zones: "Zone" }[part];
  return {
    header: [title, ...columns.map((name) => figureTable[name].label)],
    rows,
    footnote:
      notes.size > 0
        ? `* Untrusted. ${[...notes].slice(0, 3).join(" ")}${notes.size > 3 ? " result.json has the other doubts." : ""}`
        : undefined,
  };
}

/** Why the run's figures, and those of its parts that have a threshold, may be wrong. */
export function fidelityNotes(result: Result): string[] {
  const figureAt = figuresIn(result);
  const { notes } = result.fidelity;
  const scoped = result.thresholds.flatMap(({ scope, figure }) =>
    figureAt(figure, scope)
      .doubts.filter((note) => !notes.includes(note))
      .map((note) => `${pathOf(scope, figure)}: ${note}`),
  );
  return [...notes, ...scoped.slice(0, 20)];
}

export function setupTable(header: string[], results: Result[]): Table {
  const row = (label: string, cell: (result: Result) => string): string[] => [label, ...results.map(cell)];
  const programs = [...new Set(results.flatMap(({ versions }) => Object.keys(versions)))];
  const rows = [
    row("Scenario", ({ name }) => name),
    row("Outcome", describeOutcome),
    row("Started", ({ startedAt }) => startedAt),
    row("Seed", ({ seed }) => String(seed)),
    row("Speed", speedOf),
    ...programs.map((program) => row(program, ({ versions }) => versions[program] ?? "-")),
    row("Autoscaler flags", ({ autoscalerFlags }) => autoscalerFlags.join("\n")),
  ];
  return { header, rows };
}
