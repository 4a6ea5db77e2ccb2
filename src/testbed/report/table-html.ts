import { attribute, lines, markup, paragraph } from "./markup.js";
import type { Content, Markup } from "./markup.js";
import { richCell } from "./table.js";
import type { Cell, Table } from "./table.js";

export const mostRows = 2000;
const longestText = 2000;

function cellHtml(cell: Cell, isNumber: boolean): Markup {
  const { text, value, href, isBad, shows, bar, words } = richCell(cell);
  const shown = text.length > longestText ? `${text.slice(0, longestText)}...` : text;
  const content = href
    ? markup`<a href="${href}">${shown}</a>`
    : shows
      ? markup`<button class="show"${attribute("data-at", shows.at)}${attribute("data-group", shows.group)}>${shown}</button>`
      : shown;
  const drawn =
    bar !== undefined &&
    markup`<span class="bar"><span style="width:${(100 * bar).toFixed(1)}%"></span></span>`;
  const classes = [isNumber && "number", isBad && "bad"].filter(Boolean).join(" ") || undefined;
  return markup`<td${attribute("class", classes)}${attribute("data-words", words)}${attribute("data-value", value && Number(value.toPrecision(9)))}>${drawn}${content}</td>`;
}

/** A table without rows is left out. */
export function tableHtml({ title, id, header, rows, sortedBy, footnote = "", isFolded }: Table): Content {
  if (rows.length === 0) return undefined;
  const isNumber = header.map((_, column) => rows.some((row) => richCell(row[column]).value !== undefined));
  const head = header.map(
    (text, column) =>
      markup`<th scope="col"${attribute("class", isNumber[column] && "number")}${attribute("aria-sort", column === sortedBy && "descending")}>${text}</th>`,
  );
  const body = rows
    .slice(0, mostRows)
    .map((row) => markup`<tr>${row.map((cell, column) => cellHtml(cell, isNumber[column] === true))}</tr>`);
  const notes = [
    rows.length > mostRows && `The first ${mostRows} of ${rows.length} rows; the JSON output has them all.`,
    ...footnote.split("\n"),
  ].flatMap((line) => (line ? paragraph(line, "small") : []));
  // A table may scroll, so its frame must be able to take the keyboard's focus.
  const table = markup`<div class="table" role="group" tabindex="0" aria-label="${title}"><table><thead><tr>${head}</tr></thead><tbody>\n${lines(body)}</tbody></table></div>${notes}`;
  return isFolded
    ? markup`<details${attribute("id", id)}><summary>${title}</summary>${table}</details>`
    : markup`<section${attribute("id", id)}><h2>${title}</h2>${table}</section>`;
}
