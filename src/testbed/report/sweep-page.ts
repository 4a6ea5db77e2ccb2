import { figureNames, figureTable } from "../judge/figures/figures.js";
import type { SweepResult } from "../sweep/sweep-result.js";
import { loopFigures } from "./loop-words.js";
import { paragraph } from "./markup.js";
import { cautionsHtml, page } from "./page.js";
import { sweepPlot } from "./sweep-plot.js";
import { sweepStory } from "./sweep-story.js";
import { meansTable, runsTable } from "./sweep-tables.js";
import { tableHtml } from "./table-html.js";

export function sweepHtml(result: SweepResult): string {
  const story = sweepStory(result);
  const others = figureNames.filter(
    (name) =>
      !figureTable[name].shown.includes("sweep") && !(result.measuresLoops && loopFigures.includes(name)),
  );
  return page(story, {
    body: [
      cautionsHtml(story.cautions),
      ...story.sentences.map((text) => paragraph(text, "small")),
      ...story.tables.map((table) => [
        tableHtml(table),
        table.id === "variants" && table.rows.length > 0 && sweepPlot(result),
      ]),
      tableHtml({ ...runsTable(result, "Runs", result.runs), id: "runs" }),
      tableHtml({ ...meansTable(result, "Other figures", others), isFolded: true }),
    ],
  });
}
