import { escapeMarkup, paragraph } from "./markup.js";
import { richCell } from "./table.js";
import type { Cell, Table } from "./table.js";

export const mostRows = 2000;
const longestText = 2000;

const attribute = (name: string, value: string | number | null | undefined): string =>
  value === undefined || value === null ? "" : ` ${name}="${escapeMarkup(String(value))}"`;

function cellHtml(cell: Cell, isNumber: boolean): string {
  const { text, value, href, isBad, shows, bar, words } = richCell(cell);
  const shown = escapeMarkup(text.length > longestText ? `${text.slice(0, longestText)}...` : text);
  const content = href
    ? `<a${attribute("href", href)}>${shown}</a>`
    : shows
      ? `<button class="show"${attribute("data-at", shows.at)}${attribute("data-group", shows.group)}>${shown}</button>`
      : shown;
  const drawn =
    bar === undefined
      ? ""
      : `<span class="bar"><span style="width:${(100 * bar).toFixed(1)}%"></span></span>`;
  const classes = [isNumber && "number", isBad && "bad"].filter(Boolean).join(" ") || undefined;
  return `<td${attribute("class", classes)}${attribute("data-words", words)}${attribute("data-value", value && Number(value.toPrecision(9)))}>${drawn}${content}</td>`;
}

/** Nothing for one without rows. */
export function tableHtml({ title, id, header, rows, sortedBy, footnote = "", isFolded }: Table): string {
  if (rows.length === 0) return "";
  const isNumber = header.map((_, column) => rows.some((row) => richCell(row[column]).value !== undefined));
  const head = header.map(
    (text, column) =>
      `<th scope="col"${isNumber[column] ? ' class="number"' : ""}${column === sortedBy ? ' aria-sort="descending"' : ""}>${escapeMarkup(text)}</th>`,
  );
  const body = rows
    .slice(0, mostRows)
    .map(
      (row) => `<tr>${row.map((cell, column) => cellHtml(cell, isNumber[column] === true)).join("")}</tr>`,
    );
  const notes = [
    rows.length > mostRows && `The first ${mostRows} of ${rows.length} rows; the JSON output has them all.`,
    ...footnote.split("\n"),
  ].flatMap((line) => (line ? paragraph(line, "small") : []));
  // It may scroll, so the keyboard must be able to reach it.
  const table = `<div class="table" role="group" tabindex="0"${attribute("aria-label", title)}><table><thead><tr>${head.join("")}</tr></thead><tbody>\n${body.join("\n")}</tbody></table></div>${notes.join("")}`;
  return isFolded
    ? `<details${attribute("id", id)}><summary>${escapeMarkup(title)}</summary>${table}</details>`
    : `<section${attribute("id", id)}><h2>${escapeMarkup(title)}</h2>${table}</section>`;
}
