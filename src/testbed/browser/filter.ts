import { make } from "./elements.js";
import { onState, setState, state } from "./state.js";

function addFilter(list: Element): void {
  const rows = [...list.querySelectorAll<HTMLTableRowElement>("tbody tr")].map((row) => ({
    row,
    kind: row.cells[1]?.textContent,
    group: row.cells[2]?.textContent,
    text: [...row.cells]
      .map(({ textContent, dataset }) => `${textContent} ${dataset.words ?? ""}`.toLowerCase())
      .join(" "),
  }));
  const kinds = make("select", { ariaLabel: "Kind", oninput: () => setState({ kind: kinds.value }) });
  kinds.append(
    new Option("all kinds", ""),
    ...[...new Set(rows.map(({ kind }) => kind))].map((kind) => new Option(kind)),
  );
  const words = make("input", {
    type: "search",
    placeholder: "Filter by words",
    ariaLabel: "Filter by words",
    oninput: () => setState({ words: words.value }),
  });
  const count = make("span", { id: "matches", role: "status" });
  const bar = make("p", { className: "controls" });
  bar.append(kinds, " ", words, " ", count);
  list.before(bar);

  onState(() => {
    const { kind: wantedKind = "", words: typed = "" } = state;
    kinds.value = wantedKind;
    if (words.value !== typed) words.value = typed;
    const wanted = typed.toLowerCase().split(/\s+/);
    for (const { row, kind, text } of rows)
      row.hidden = (wantedKind !== "" && kind !== wantedKind) || !wanted.every((word) => text.includes(word));
    for (const { row, group } of rows) row.classList.toggle("own", group === state.group);
    const shown = rows.filter(({ row }) => !row.hidden).length;
    count.textContent =
      shown === 0 ? "Nothing matches. A row must have every word." : `${shown} of ${rows.length} shown`;
  });
}

const happenings = document.querySelector("#happenings .table");
if (happenings) addFilter(happenings);
