import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { packageFile } from "../package-files.js";
import { escapeMarkup } from "./markup.js";
import type { Result } from "./result.js";
import { differencesTable, figuresTable, setupTable } from "./tables.js";
import type { Table } from "./tables.js";

/** What assets/report.js draws. */
interface Chart {
  title: string;
  lines: { label: string; at: number[]; values: number[]; dashed: boolean }[];
  faults: Result["faults"];
}

const ours = (file: string): string => readFileSync(packageFile(`assets/${file}`), "utf8");
const uplot = (file: string): string =>
  readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${file}`), "utf8");

function tableHtml(title: string, { header, rows }: Table): string {
  const cell = (text: string): string =>
    `<td${/^(MISSED|failed)/.test(text) ? ' class="bad"' : ""}>${escapeMarkup(text)}</td>`;
  const head = header.map((text) => `<th>${escapeMarkup(text)}</th>`).join("");
  return `<h2>${title}</h2><table><tr>${head}</tr>\n${rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`).join("\n")}</table>`;
}

function chartsOf(runs: [prefix: string, result: Result][]): Chart[] {
  const faults = runs.flatMap(([prefix, result]) =>
    result.faults.map(({ at, label }) => ({ at, label: prefix + label })),
  );
  const chart = (title: string, pick: (timeline: Result["timeline"]) => [string, number[]][]): Chart => ({
    title,
    faults,
    lines: runs.flatMap(([prefix, { timeline }], index) =>
      pick(timeline).map(([label, values]) => ({
        label: prefix + label,
        at: timeline.at,
        values,
        dashed: index > 0,
      })),
    ),
  });
  return [
    chart("Pending pods", ({ pendingPods }) => [["pending", pendingPods]]),
    chart("Nodes by group", ({ nodes }) => nodes.map(({ group, counts }) => [group, counts])),
    chart("Cost so far", ({ cost }) => [["cost", cost]]),
  ];
}

function page(title: string, lead: string, charts: Chart[], beside: string, below: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>${escapeMarkup(title)}</title>
<style>${uplot("uPlot.min.css")}\n${ours("report.css")}</style>
<h1>${escapeMarkup(title)}</h1>
${lead}
<main><section id="charts"></section><section>${beside}</section></main>
${below}
<script type="application/json" id="data">${JSON.stringify(charts).replaceAll("<", "\\u003c")}</script>
<script>${uplot("uPlot.iife.min.js")}</script>
<script>${ours("report.js")}</script>
</html>
`;
}

export function reportHtml(result: Result): string {
  const verdict = { passed: "Passed", missed: "A threshold was missed", failed: "A step failed" }[
    result.outcome
  ];
  const error = result.steps.find((step) => step.error)?.error;
  const lead = `<p class="${result.outcome === "passed" ? "good" : "bad"}">${verdict}</p>${error ? `<pre>${escapeMarkup(error)}</pre>` : ""}`;
  const events = [
    ...result.steps.map(({ at, title, seconds }) => ({ at, cells: [title, `${seconds.toFixed(1)} s`] })),
    ...result.faults.map(({ at, label }) => ({ at, cells: [`fault: ${label}`, ""] })),
  ];
  const rows = events.sort((a, b) => a.at - b.at).map(({ at, cells }) => [`${at.toFixed(1)} s`, ...cells]);
  const below =
    tableHtml("Steps and faults", { header: ["At", "What", "Took"], rows }) +
    tableHtml("Set-up", setupTable(["", ""], [result]));
  return page(result.name, lead, chartsOf([["", result]]), tableHtml("Figures", figuresTable(result)), below);
}

export function comparisonHtml(a: Result, b: Result): string {
  const charts = chartsOf([
    ["A: ", a],
    ["B: ", b],
  ]);
  const setup = tableHtml("Set-up", setupTable(["", "A", "B"], [a, b]));
  return page(
    `${a.name} (A) and ${b.name} (B)`,
    "<p>B's lines are dashed.</p>",
    charts,
    tableHtml("Differences", differencesTable(a, b)),
    setup,
  );
}
