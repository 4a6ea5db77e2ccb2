import { rm } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { figureNames } from "../judge/figures/figures.js";
import { restsOnGuess } from "../judge/figures/format.js";
import type { SweepResult } from "../sweep/sweep-result.js";
import { suiteXml, thresholdCase, unprovenCase } from "./junit.js";
import { markdownOf } from "./markdown.js";
import { writeFiles } from "./out-directory.js";
import { sweepHtml } from "./sweep-page.js";
import { sweepStory } from "./sweep-story.js";
import { labelOf } from "./sweep-tables.js";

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
          [
            ...figure.doubts,
            ...(figure.guessed ? [restsOnGuess] : []),
            ...(figure.kind === "at-least" ? [figure.reason] : []),
          ].join(" "),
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

function junit(result: SweepResult): string {
  const { name, outcome, notes, runs, thresholds, unproven } = result;
  const cases = [
    ...runs.map((run) => ({
      title: `${labelOf(result, run.variant)}, seed ${run.seed}`,
      failure: run.outcome === "missing" ? "this run is missing" : run.error,
    })),
    ...thresholds.map((each) =>
      thresholdCase({ ...each, title: `${labelOf(result, each.variant)}: ${each.title}` }, result.strict),
    ),
    ...unproven.map(({ variant, claim, reason }) =>
      unprovenCase({ claim: `${labelOf(result, variant)}: ${claim}`, reason }, result.strict),
    ),
  ];
  const whole = { title: "the sweep", failure: outcome === "failed" ? notes.join("\n") : undefined };
  return suiteXml(name, new Date().toISOString(), [...cases, whole]);
}

const renderers = {
  "sweep.json": (result: SweepResult): string => `${JSON.stringify(result)}\n`,
  "sweep.csv": csv,
  "summary.md": (result: SweepResult): string => markdownOf(sweepStory(result)),
  "junit.xml": junit,
  "report.html": sweepHtml,
};

export const sweepFiles = Object.keys(renderers) as (keyof typeof renderers)[];

export const writeSweepFiles = (out: string, result: SweepResult): Promise<void> =>
  writeFiles(
    out,
    Object.fromEntries(Object.entries(renderers).map(([name, render]) => [name, render(result)])),
  );

/** An earlier summary must not pass for the summary of a sweep which never ended. */
export async function removeSweepFiles(out: string): Promise<void> {
  for (const name of sweepFiles) await rm(join(out, name), { force: true });
}
