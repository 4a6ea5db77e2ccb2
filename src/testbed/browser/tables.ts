import { make } from "./elements.js";

const collator = new Intl.Collator("en", { numeric: true });

/** Numbers start with the highest, and holes always come last. */
function sortBy(table: HTMLTableElement, header: HTMLTableCellElement): void {
  const isNumber = header.classList.contains("number");
  const wasDescending = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
  const sign = wasDescending ? 1 : -1;
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  header.ariaSort = wasDescending ? "ascending" : "descending";
  const rows = [...table.querySelectorAll<HTMLTableRowElement>("tbody tr")].map((row) => {
    const cell = row.cells[header.cellIndex];
    return { row, text: cell?.textContent ?? "", value: Number(cell?.dataset.value) };
  });
  rows.sort((a, b) =>
    isNumber
      ? Number(Number.isNaN(a.value)) - Number(Number.isNaN(b.value)) || sign * (a.value - b.value)
      : sign * collator.compare(a.text, b.text),
  );
  table.tBodies[0]?.append(...rows.map(({ row }) => row));
}

for (const table of document.querySelectorAll<HTMLTableElement>("table:has(tbody tr + tr)"))
  for (const header of table.querySelectorAll("th"))
    header.replaceChildren(
      make("button", { textContent: header.textContent, onclick: () => sortBy(table, header) }),
    );

// Paper has no folds.
let folded: HTMLDetailsElement[] = [];
addEventListener("beforeprint", () => {
  folded = [...folded, ...document.querySelectorAll<HTMLDetailsElement>("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded.splice(0)) details.open = false;
});
