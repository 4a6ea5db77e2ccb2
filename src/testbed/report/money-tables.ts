import { allOf, capitalised, formatPercent, hoursPerMonth, someOf } from "../../base/wording.js";
import { holders } from "../judge/explain/holders.js";
import { costOver } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { countCell, moneyCell } from "./table.js";
import type { Table } from "./table.js";

const holderOf = (code: string): string => holders[code] ?? "something else that the autoscaler names";

const uses: Record<string, string> = {
  requested: "Requested by pods",
  idle: "Idle",
  booting: "Launched, and not registered yet",
  unneeded: "Unneeded, and waiting to be removed",
};

export const describeUse = (use: string): string => uses[use] ?? `Held by ${holderOf(use)}`;

/** More names than this go below the table, so that its first column stays narrow. */
const mostInRow = 2;

export function spendingTable(result: Result): Table {
  const { spending, figures, fidelity } = result;
  const isGuessed = "cost" in result.guessed;
  const isCycle = figures.cycleCostPerHour !== null;
  return {
    title: "Where the money goes",
    id: "spending",
    header: ["Spent on", "Share", "Measured", isCycle ? "Per month" : "Per hour"],
    sortedBy: 2,
    rows: spending.map(({ use, cost: part, holders: names = [] }) => {
      const share = part / (figures.cost ?? part);
      return [
        describeUse(use) +
          (names.length > mostInRow
            ? ` (${names.length}, named below)`
            : names.length > 0
              ? `: ${allOf(names)}`
              : ""),
        { text: formatPercent(share), value: share, bar: share },
        moneyCell(part, isGuessed),
        moneyCell(costOver(result, part, isCycle ? hoursPerMonth : 1), isGuessed),
      ];
    }),
    footnote: [
      ...spending.map(
        ({ use, holders: names = [] }) => names.length > mostInRow && `${describeUse(use)}: ${allOf(names)}.`,
      ),
      fidelity.figures.some((name) => name === "cost" || name === "cpuUtilisation") &&
        "These may be wrong, as the cost or the utilisation may be.",
      isCycle && `A month extends the measured time to ${hoursPerMonth} hours, at the scenario's prices.`,
      "If pods request 75% of a node's CPU and 40% of its memory, 75% of its cost counts as requested; expendable pods count for nothing. The remainder is idle, or held if the node is underused and something blocks its removal.",
    ]
      .filter(Boolean)
      .join(" "),
  };
}

export const stuckTable = ({ stuck }: Result): Table => ({
  title: "Nodes that were stuck at the end",
  id: "stuck",
  header: ["Held by", "Nodes", "Could go", "Per month", "Which", "Why, for the first"],
  sortedBy: 3,
  rows: stuck.map(
    ({
      cause,
      nodes,
      freeable = nodes.length,
      costPerMonth,
      isGuessed = false,
      message,
      fix = "",
      holders: names,
    }) => [
      capitalised(holderOf(cause)) + (names ? `: ${allOf(names)}` : ""),
      countCell(nodes.length),
      countCell(freeable),
      moneyCell(costPerMonth, isGuessed),
      someOf(nodes),
      `${message}. ${fix}`,
    ],
  ),
  footnote:
    "The price is the most that could be saved: that of the nodes whose pods have room on those that stay. A node may have more blockers than its row names; the explain command lists them.",
});
