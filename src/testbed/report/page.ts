import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { packageFile } from "../../base/package-files.js";
import { formatMoney, formatTime } from "../../base/wording.js";
import type { Charts } from "./charts.js";
import { escapeMarkup, paragraph } from "./markup.js";
import { headlines } from "./story.js";
import type { Story } from "./story.js";

const asset = (file: string): string => readFileSync(packageFile(`assets/${file}`), "utf8");
const uplot = (file: string): string =>
  readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${file}`), "utf8");

/** A page is one file, so its modules are joined, each after those that it imports. */
const script = (modules: string[]): string =>
  [
    formatTime,
    formatMoney,
    ...modules.map((name) => asset(`${name}.js`).replace(/^import .*\n|^export /gm, "")),
  ].join("\n");

export const listHtml = (items: string[], id: string): string =>
  items.length > 0
    ? `<ul id="${id}">${items.map((item) => `<li>${escapeMarkup(item)}</li>`).join("\n")}</ul>`
    : "";

export const cautionsHtml = (cautions: string[], more = ""): string =>
  cautions.length > 0
    ? `<div id="cautions">${cautions.map((text) => paragraph(text)).join("")}${more}</div>`
    : "";

/** Where assets/charts.js draws. */
export function chartsHtml(remark: string): string {
  const buttons = { in: "Zoom in", out: "Zoom out", earlier: "Earlier", later: "Later", reset: "Reset" };
  return `<section id="timelines"><h2>Over time</h2>${paragraph(remark, "small")}
<p class="small controls" id="hint">Drag across a chart to zoom. With the focus on the charts, + and - zoom, the left and right arrows move, and 0 resets. Choose a group, or a time in a table, to see it here.</p>
<div id="toolbar"><span class="controls">${Object.entries(buttons)
    .map(([action, text]) => `<button data-action="${action}">${text}</button>`)
    .join(
      " ",
    )} <button id="back" hidden>Back to the table</button></span> <span id="showing" role="status"></span></div>
<div id="charts" role="group" tabindex="0" aria-label="Charts" aria-describedby="hint"></div></section>`;
}

export interface PageParts {
  /** Markup, under the title. */
  subtitle?: string;
  /** Markup, after the verdict. */
  body: string[];
  charts?: Charts;
}

/** One self-contained page that opens with the story's verdict. */
export function page({ title, outcome, verdict }: Story, { subtitle = "", body, charts }: PageParts): string {
  const chartScripts = charts
    ? `<script type="application/json" id="data">${JSON.stringify(charts).replaceAll("<", "\\u003c")}</script>
<script>${uplot("uPlot.iife.min.js")}</script>`
    : "";
  const modules = [
    "state",
    "tables",
    "filter",
    ...(charts ? ["colours", "marks", "legend", "charts", "controls"] : []),
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>${escapeMarkup(title)}</title>
<style>${uplot("uPlot.min.css")}\n${asset("report.css")}</style>
<main>
<h1>${escapeMarkup(title)}</h1>
${subtitle}
<div id="verdict" data-outcome="${outcome}">${paragraph(headlines[outcome], "outcome")}${verdict.map((text) => paragraph(text)).join("")}</div>
${body.filter(Boolean).join("\n")}
</main>
${chartScripts}
<script type="module">${script(modules)}</script>
</html>
`;
}
