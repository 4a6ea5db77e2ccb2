import { rm } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { figureNames, figureTable } from "../judge/figures/figures.js";
import { formatFigure } from "../judge/figures/format.js";
import { describeOutcome } from "../judge/gate/verdict.js";
import type { SweepResult } from "../sweep/sweep-result.js";
import { leadOf } from "./gate-lead.js";
import { suiteXml, thresholdCase } from "./junit.js";
import { markdownTable, markdownText } from "./markup.js";
import { writeFiles } from "./out-directory.js";
import { outcomeHtml, page, paragraph, tableHtml } from "./page.js";
import { sweepPlot } from "./sweep-plot.js";
import {
  describeSweep,
  headline,
  labelOf,
  meansTable,
  thresholdsTable,
  troubleOf,
  troubleTable,
} from "./sweep-tables.js";

function csv({ variants }: SweepResult): string {
  const header =
    "variant figure runs mean low high pairs difference differenceLow differenceHigh reading trusted kind remarks".split(
      " ",
    );
  const rows = variants.flatMap(({ label, figures }, index) =>
    figureNames.flatMap((name) => {
      const figure = figures[name];
      if (!figure) return [];
      const { count, mean, interval, difference, trusted } = figure;
      const paired = [
        difference?.count,
        difference?.mean,
        difference?.interval?.[0],
        difference?.interval?.[1],
      ];
      return [
        [
          label,
          name,
          count,
          mean,
          interval?.[0],
          interval?.[1],
          ...paired,
          index === 0 ? "baseline" : difference?.verdict,
          String(trusted),
          figure.kind,
          [...figure.doubts, ...(figure.kind === "at-least" ? [figure.reason] : [])].join(" "),
        ],
      ];
    }),
  );
  // Only text is escaped: a negative difference must stay a number.
  return stringify([header, ...rows], {
    bom: true,
    cast: { string: (value) => ({ value, escape_formulas: true }) },
  });
}

function markdown(result: SweepResult): string {
  const lead = leadOf(result);
  const parts = [
    `### ${markdownText(result.name)}: ${describeOutcome(result)}`,
    lead && `**Verdict:** ${markdownText(lead.verdict)}`,
    lead && markdownTable(lead.changes),
    ...(lead?.costs ?? []).map(markdownText),
    describeSweep(result),
    [...result.notes, ...(lead?.warnings ?? [])].map((note) => `- ${markdownText(note)}`).join("\n"),
    markdownTable(meansTable(result, headline)),
    markdownTable(thresholdsTable(result)),
    thresholdsTable(result).footnote,
    markdownTable(troubleTable(result)),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function junit(result: SweepResult): string {
  const { name, outcome, notes, runs, thresholds } = result;
  const cases = [
    ...runs.map((run) => ({
      title: `${labelOf(result, run.variant)}, seed ${run.seed}`,
      failure: run.outcome === "missing" ? "this run is missing" : run.error,
    })),
    ...thresholds.map((each) =>
      thresholdCase({ ...each, title: `${labelOf(result, each.variant)}: ${each.title}` }, result.strict),
    ),
  ];
  const whole = { title: "the sweep", failure: outcome === "failed" ? notes.join("\n") : undefined };
  return suiteXml(name, new Date().toISOString(), [...cases, whole]);
}

function html(result: SweepResult): string {
  const runs = {
    header: ["Run", "Variant", "Outcome", "Cost", figureTable[result.plotted].label, "Remarks"],
    rows: result.runs.map((run) => [
      run.id,
      labelOf(result, run.variant),
      run.reading,
      ...["cost" as const, result.plotted].map(
        (name) => (name in run.lowerBounds ? ">= " : "") + formatFigure(name, run.figures?.[name]),
      ),
      troubleOf(run),
    ]),
    links: result.runs.map(({ id, figures }) => (figures ? `runs/${id}/report.html` : undefined)),
  };
  const lead = leadOf(result);
  const body = [
    outcomeHtml(describeOutcome(result)),
    ...(lead
      ? [
          paragraph(`Verdict: ${lead.verdict}`),
          ...lead.costs.map((text) => paragraph(text)),
          tableHtml("Settings that differ", lead.changes, ' id="changes"'),
        ]
      : []),
    paragraph(describeSweep(result)),
    ...[...result.notes, ...(lead?.warnings ?? [])].map((note) => paragraph(note, "note")),
    sweepPlot(result),
    tableHtml("Main figures", meansTable(result, headline), ' id="figures"'),
    tableHtml("Thresholds", thresholdsTable(result), ' id="thresholds"'),
    tableHtml("Runs", runs, ' id="runs"'),
    tableHtml(
      "Other figures",
      meansTable(
        result,
        figureNames.filter((name) => !headline.includes(name)),
      ),
    ),
  ];
  return page(result.name, body.join("\n"));
}

const renderers = {
  "sweep.json": (result: SweepResult): string => `${JSON.stringify(result)}\n`,
  "sweep.csv": csv,
  "summary.md": markdown,
  "junit.xml": junit,
  "report.html": html,
};

export const sweepFiles = Object.keys(renderers) as (keyof typeof renderers)[];

export const writeSweepFiles = (out: string, result: SweepResult): Promise<void> =>
  writeFiles(
    out,
    Object.fromEntries(Object.entries(renderers).map(([name, render]) => [name, render(result)])),
  );

/** An earlier summary must not pass for that of a sweep which never ended. */
export async function removeSweepFiles(out: string): Promise<void> {
  for (const name of sweepFiles) await rm(join(out, name), { force: true });
}
