import { readFileSync } from "node:fs";
import { packageFile } from "../../base/package-files.js";
import type { Charts } from "./chart-data.js";
import { lines, markup, paragraph, scriptJson, verbatim } from "./markup.js";
import type { Content, Markup } from "./markup.js";
import { headlines } from "./story.js";
import type { Story } from "./story.js";

/** Reads a script or style sheet that bundle-pages.js made. */
const bundled = (file: string): Markup =>
  verbatim(readFileSync(packageFile(`dist/testbed/browser/${file}`), "utf8"));

export const listHtml = (items: string[], id: string): Content =>
  items.length > 0 && markup`<ul id="${id}">${lines(items.map((item) => markup`<li>${item}</li>`))}</ul>`;

export const cautionsHtml = (cautions: string[], more?: Content): Content =>
  cautions.length > 0 && markup`<div id="cautions">${cautions.map((text) => paragraph(text))}${more}</div>`;

/** Makes the section in which browser/charts.ts draws. */
export function chartsHtml(remark: string): Markup {
  const actions = { in: "Zoom in", out: "Zoom out", earlier: "Earlier", later: "Later", reset: "Reset" };
  const buttons = Object.entries(actions).map(
    ([action, text]) => markup`<button data-action="${action}">${text}</button> `,
  );
  return markup`<section id="timelines"><h2>Over time</h2>${paragraph(remark, "small")}
<p class="small controls" id="hint">Drag across a chart to zoom. With the focus on the charts, + and - zoom, the left and right arrows move, and 0 resets. Choose a group, or a time in a table, to see it here.</p>
<div id="toolbar"><span class="controls">${buttons}<button id="back" hidden>Back to the table</button></span> <span id="showing" role="status"></span></div>
<div id="charts" role="group" tabindex="0" aria-label="Charts" aria-describedby="hint"></div></section>`;
}

export interface PageParts {
  /** Goes under the title. */
  subtitle?: Content;
  /** Goes after the verdict. */
  body: Content[];
  charts?: Charts;
}

/** Makes a self-contained page that opens with the story's verdict. */
export function page({ title, outcome, verdict }: Story, { subtitle, body, charts }: PageParts): string {
  const bundle = charts ? "page-with-charts" : "page";
  const chartData =
    charts && markup`<script type="application/json" id="data">${scriptJson(charts)}</script>`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${bundled(`${bundle}.css`)}</style>
<main>
<h1>${title}</h1>
${subtitle}
<div id="verdict" data-outcome="${outcome}">${paragraph(headlines[outcome], "outcome")}${verdict.map((text) => paragraph(text))}</div>
${lines(body)}
</main>
${chartData}
<script type="module">${bundled(`${bundle}.js`)}</script>
</html>
`.toString();
}
