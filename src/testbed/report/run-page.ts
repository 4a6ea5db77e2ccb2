import { formatMoney, formatTime } from "../../base/wording.js";
import { isSeen } from "../judge/figures/figure.js";
import { figuresShownIn, figureTable } from "../judge/figures/figures.js";
import { describeFigure } from "../judge/figures/format.js";
import { monthOf } from "../judge/result/month.js";
import { doubtsOf } from "../judge/result/outcome.js";
import { measuredSpanOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { figuresIn } from "../judge/result/stored-figures.js";
import { chartsOf } from "./charts.js";
import { partTables } from "./figure-tables.js";
import { happeningsTable, outagesTable, stillDownTable, tookOverTable, waitingTable } from "./happenings.js";
import { markup, paragraph } from "./markup.js";
import type { Content } from "./markup.js";
import { stuckTable } from "./money-tables.js";
import { cautionsHtml, chartsHtml, listHtml, page } from "./page.js";
import { describeMeasured, runStory } from "./run-story.js";
import { labNamesTable, setupTable } from "./setup-table.js";
import { tableHtml } from "./table-html.js";

function tilesHtml(result: Result): Content {
  const figureAt = figuresIn(result);
  const { costPerHour } = result.figures;
  const month = monthOf(result);
  const tiles = figuresShownIn("tile")
    .filter((name) => isSeen(figureAt(name)))
    .slice(0, 6)
    .map((name) => {
      const figure = figureAt(name);
      const remarks = [
        name === "cost" && costPerHour && `${formatMoney(costPerHour, "cost" in result.guessed)} an hour`,
        name === "cost" &&
          "amount" in month &&
          `${month.amount} a month${month.isCycle ? "" : ", once settled"}`,
        figure.doubts.length > 0 && "may be wrong",
      ].flatMap((text) => (text ? markup`<dd class="small">${text}</dd>` : []));
      return markup`<div><dt>${figureTable[name].label}</dt><dd>${describeFigure(name, figure)}</dd>${remarks}</div>`;
    });
  return tiles.length > 0 && markup`<dl id="tiles">${tiles}</dl>`;
}

function subtitleOf(result: Result): Content {
  const { variant, seed } = result;
  const span = measuredSpanOf(result);
  const measured = `Measured ${describeMeasured(result)}${span && span.from > 0 ? `, which is ${formatTime(span.to - span.from)}` : ""}.`;
  const place =
    variant !== undefined &&
    markup`<p id="variant">Variant <b>${variant}</b>, seed ${seed}. <a href="../../report.html">Back to the sweep</a></p>`;
  return [place, paragraph(measured, "small")];
}

export function reportHtml(result: Result): string {
  const story = runStory(result);
  const error = result.steps.find((step) => step.error)?.error;
  const { all = [] } = doubtsOf(result) ?? {};
  const [thresholds, spending, ...figures] = story.tables.map(tableHtml);
  const isWhole = measuredSpanOf(result)?.from === 0;
  const parts = (["groups", "zones", "workloads", "phases"] as const)
    .filter((part) => part !== "zones" || Object.keys(result.zones).length > 1)
    .flatMap((part) => partTables(result, part));
  return page(story, {
    subtitle: subtitleOf(result),
    body: [
      error?.includes("\n") && markup`<pre>${error}</pre>`,
      cautionsHtml(
        story.cautions,
        all.length > 1 &&
          markup`<details><summary>All ${all.length} doubts</summary>${listHtml(all, "doubts")}</details>`,
      ),
      tilesHtml(result),
      listHtml(story.sentences, "summary"),
      thresholds,
      tableHtml(outagesTable(result)),
      tableHtml(tookOverTable(result)),
      tableHtml(stillDownTable(result)),
      chartsHtml(
        `Times count from the start of the run.${isWhole ? "" : " The shaded time is not measured, and sets no chart's scale."}`,
      ),
      tableHtml(waitingTable(result)),
      spending,
      tableHtml(stuckTable(result)),
      tableHtml(happeningsTable(result)),
      ...parts.map(tableHtml),
      ...figures,
      tableHtml(labNamesTable(result)),
      tableHtml(setupTable(["Value"], [result])),
    ],
    charts: chartsOf([["", result]]),
  });
}
