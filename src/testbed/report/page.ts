import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { packageFile } from "../../base/package-files.js";
import { escapeMarkup } from "./markup.js";
import type { Table } from "./tables.js";

export const asset = (file: string): string => readFileSync(packageFile(`assets/${file}`), "utf8");
const uplot = (file: string): string =>
  readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${file}`), "utf8");

const mostRows = 2000;

/** `attributes` is markup of our own. */
export function tableHtml(
  title: string,
  { header, rows, links = [], footnote }: Table,
  attributes = "",
): string {
  if (rows.length === 0) return "";
  function cell(text: string, link: string | undefined): string {
    const shown = escapeMarkup(text.length > 2000 ? `${text.slice(0, 2000)}...` : text);
    const style = /^(MISSED|inconclusive|failed|missing|untrusted)/.test(text) ? ' class="bad"' : "";
    return `<td${style}>${link ? `<a href="${escapeMarkup(link)}">${shown}</a>` : shown}</td>`;
  }
  const head = header.map((text) => `<th>${escapeMarkup(text)}</th>`).join("");
  const body = rows
    .slice(0, mostRows)
    .map(
      (row, index) =>
        `<tr>${row.map((text, column) => cell(text, column === 0 ? links[index] : undefined)).join("")}</tr>`,
    )
    .join("\n");
  const rest =
    rows.length > mostRows
      ? `<p>The first ${mostRows} of ${rows.length} rows; the JSON file has them all.</p>`
      : "";
  return `<h2>${escapeMarkup(title)}</h2><div class="table"${attributes}><table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table></div>${rest}${
    footnote
      ? footnote
          .split("\n")
          .map((line) => paragraph(line, "note"))
          .join("")
      : ""
  }`;
}

export function paragraph(text: string, style?: "good" | "bad" | "note"): string {
  return `<p${style ? ` class="${style}"` : ""}>${escapeMarkup(text)}</p>`;
}

const headlines = {
  passed: ["Passed", "good"],
  finished: ["Finished; no threshold was checked", undefined],
  inconclusive: ["Inconclusive: a threshold could not be decided", "bad"],
  missed: ["A threshold was missed", "bad"],
  failed: ["Failed", "bad"],
  incomplete: ["Incomplete", "bad"],
} as const;

export function outcomeHtml(outcome: keyof typeof headlines): string {
  const [text, style] = headlines[outcome];
  return paragraph(text, style);
}

/** One self-contained page. With `charts`, assets/report.js draws them into the element #charts. */
export function page(title: string, body: string, charts?: object): string {
  const scripts = charts
    ? `<script type="application/json" id="data">${JSON.stringify(charts).replaceAll("<", "\\u003c")}</script>
<script>${uplot("uPlot.iife.min.js")}</script>
<script>${asset("report.js")}</script>`
    : "";
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>${escapeMarkup(title)}</title>
<style>${uplot("uPlot.min.css")}\n${asset("report.css")}</style>
<h1>${escapeMarkup(title)}</h1>
${body}
${scripts}
</html>
`;
}
