import { make } from "./state.js";

const collator = new Intl.Collator("en", { numeric: true });

/** Numbers start with the highest, and holes always come last. */
function sortBy(header) {
  const [table, isNumber] = [header.closest("table"), header.classList.contains("number")];
  const wasDescending = header.ariaSort ? header.ariaSort === "descending" : !isNumber;
  const sign = wasDescending ? 1 : -1;
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.ariaSort = wasDescending ? "ascending" : "descending";
  const rows = [...table.tBodies[0].rows].map((row) => {
    const { dataset, textContent } = row.cells[header.cellIndex];
    return { row, text: textContent, value: Number(dataset.value) };
  });
  rows.sort((a, b) =>
    isNumber
      ? Number.isNaN(a.value) - Number.isNaN(b.value) || sign * (a.value - b.value)
      : sign * collator.compare(a.text, b.text),
  );
  table.tBodies[0].append(...rows.map(({ row }) => row));
}

for (const header of document.querySelectorAll("table:has(tbody tr + tr) th"))
  header.replaceChildren(make("button", { textContent: header.textContent, onclick: () => sortBy(header) }));

// Paper has no folds.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...folded, ...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded.splice(0)) details.open = false;
});
