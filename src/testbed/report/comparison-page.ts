import { formatMoney, hoursPerMonth } from "../../base/wording.js";
import { isSeen } from "../judge/figures/figure.js";
import { costOver } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { chartsOf } from "./charts.js";
import { pairsOf } from "./comparison.js";
import { paragraph } from "./markup.js";
import { cautionsHtml, chartsHtml, page } from "./page.js";
import { setupTable } from "./setup-table.js";
import type { Story } from "./story.js";
import { tableHtml } from "./table-html.js";
import { moneyCell } from "./table.js";
import type { Table } from "./table.js";

/** Lists the groups with the largest change of cost first. */
function groupsTable(a: Result, b: Result, story: Story): Table {
  const isCycle = pairsOf(a, b)("cycleCostPerHour").every(isSeen);
  const costOf = (result: Result, group: string): number =>
    costOver(result, result.groups[group]?.cost ?? 0, isCycle ? hoursPerMonth : 1);
  const canCompare = [a, b].every(
    ({ outcome, figures, groups }) => outcome !== "failed" && figures.cost && Object.keys(groups).length > 0,
  );
  const rows = Object.keys(canCompare ? { ...a.groups, ...b.groups } : {})
    .map((group) => ({ group, before: costOf(a, group), after: costOf(b, group) }))
    .filter(({ before, after }) => before + after > 0)
    .sort((x, y) => Math.abs(y.after - y.before) - Math.abs(x.after - x.before));
  return {
    title: `Cost per ${isCycle ? "month" : "hour"}, by group`,
    id: "groups",
    header: ["Group", "A", "B", "B - A"],
    rows: rows.map(({ group, before, after }) => {
      const isGuessed = [a, b].some(({ guessed }) => `groups.${group}.cost` in guessed);
      const change = after - before;
      return [
        { text: group, shows: { group } },
        moneyCell(before, isGuessed),
        moneyCell(after, isGuessed),
        { text: (change > 1e-9 ? "+" : "") + formatMoney(change, isGuessed), value: change },
      ];
    }),
    footnote: story.cautions.length > 0 ? "The doubts above hold for these too." : undefined,
  };
}

export function comparisonHtml(a: Result, b: Result, story: Story): string {
  return page(story, {
    body: [
      cautionsHtml(story.cautions),
      ...story.sentences.map((text) => paragraph(text, "small")),
      ...story.tables.map(tableHtml),
      chartsHtml(
        "Times count from where each run began to measure, and B's lines are dashed. Each run's own page shows the time before that.",
      ),
      tableHtml(groupsTable(a, b, story)),
      tableHtml(setupTable(["A", "B"], [a, b])),
    ],
    charts: chartsOf(Object.entries({ A: a, B: b })),
  });
}
