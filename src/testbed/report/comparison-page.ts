import { formatMoney, hoursPerMonth } from "../../base/wording.js";
import type { Verdict } from "../judge/gate/verdict.js";
import type { Result } from "../judge/result/result-schema.js";
import { chartsOf } from "./charts.js";
import { comparisonStory } from "./comparison-story.js";
import { paragraph } from "./markup.js";
import { moneyCell } from "./money-tables.js";
import { cautionsHtml, chartsHtml, page } from "./page.js";
import { setupTable } from "./setup-table.js";
import { tableHtml } from "./table-html.js";
import type { Table } from "./table.js";

/** The largest change first. */
function groupsTable(a: Result, b: Result): Table {
  const monthly = ({ groups, figures }: Result, group: string): number =>
    ((groups[group]?.cost ?? 0) / (figures.duration ?? Infinity)) * 3600 * hoursPerMonth;
  const canCompare = [a, b].every(
    ({ outcome, figures, groups }) => outcome !== "failed" && figures.cost && Object.keys(groups).length > 0,
  );
  const rows = Object.keys(canCompare ? { ...a.groups, ...b.groups } : {})
    .map((group) => ({ group, before: monthly(a, group), after: monthly(b, group) }))
    .filter(({ before, after }) => before + after > 0)
    .sort((x, y) => Math.abs(y.after - y.before) - Math.abs(x.after - x.before));
  return {
    title: "Cost per month, by group",
    id: "groups",
    header: ["Group", "A", "B", "B - A"],
    rows: rows.map(({ group, before, after }) => [
      { text: group, shows: { group } },
      moneyCell(before),
      moneyCell(after),
      { text: (after - before > 1e-9 ? "+" : "") + formatMoney(after - before), value: after - before },
    ]),
    footnote: "These are no better known than the cost of each run.",
  };
}

export function comparisonHtml(a: Result, b: Result, thresholds: Verdict[] = []): string {
  const story = comparisonStory(a, b, thresholds);
  return page(story, {
    body: [
      cautionsHtml(story.cautions),
      ...story.sentences.map((text) => paragraph(text, "small")),
      ...story.tables.map(tableHtml),
      chartsHtml(
        "Times count from each run's first step, and B's lines are dashed. Time that neither run measured is shaded.",
      ),
      tableHtml(groupsTable(a, b)),
      tableHtml(setupTable(["A", "B"], [a, b])),
    ],
    charts: chartsOf(Object.entries({ A: a, B: b })),
  });
}
