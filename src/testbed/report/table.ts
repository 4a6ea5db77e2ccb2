import { capitalised, formatMoney } from "../../base/wording.js";
import { isSeen } from "../judge/figures/figure.js";
import type { Figure } from "../judge/figures/figure.js";
import type { FigureName } from "../judge/figures/figures.js";
import { describeFigure } from "../judge/figures/format.js";
import { describeDifference } from "../judge/gate/pairing.js";
import type { Difference } from "../judge/gate/standing.js";
import { describeVerdict } from "../judge/gate/verdict.js";
import type { Verdict } from "../judge/gate/verdict.js";

/** All but `text` is for pages. */
export interface RichCell {
  text: string;
  /** What it sorts by, in a column of numbers; null for a hole in one. */
  value?: number | null;
  href?: string;
  isBad?: boolean;
  /** What choosing it shows on the charts. */
  shows?: { at?: number; group?: string };
  /** More words by which the filter finds it. */
  words?: string;
  /** From 0 to 1, drawn beside it. */
  bar?: number;
}
export type Cell = string | RichCell;

/** Shown in the terminal, in summary.md and in pages. */
export interface Table {
  title: string;
  id?: string;
  header: string[];
  rows: Cell[][];
  /** The column by which its rows come, highest first. */
  sortedBy?: number;
  footnote?: string;
  /** A page shows it only when asked. */
  isFolded?: boolean;
}

export const richCell = (cell: Cell | undefined = ""): RichCell =>
  typeof cell === "string" ? { text: cell } : cell;
export const textOf = (cell: Cell): string => richCell(cell).text;

export const countCell = (value: number): RichCell => ({ text: String(value), value });
export const moneyCell = (value: number, isGuessed: boolean): RichCell => ({
  text: formatMoney(value, isGuessed),
  value,
});

/** A percentage of next to nothing says nothing. */
export function changeCell(
  name: FigureName,
  change: Difference | null | undefined,
  asShare: boolean,
): RichCell {
  const value = change && change.mean / (asShare ? Math.abs(change.baseline) : 1);
  if (!change || (asShare && !(Math.abs(value ?? NaN) < 100))) return { text: "-", value: null };
  return { text: describeDifference(name, change, asShare), value };
}

export function sortedBy(column: number, table: Table): Table {
  const valueOf = (row: Cell[]): number => richCell(row[column]).value ?? -Number.MAX_VALUE;
  return { ...table, sortedBy: column, rows: table.rows.toSorted((a, b) => valueOf(b) - valueOf(a)) };
}

/** A star marks an untrusted one. */
export const figureCell = (name: FigureName, figure: Figure, star = ""): RichCell => ({
  text: describeFigure(name, figure) + (figure.doubts.length > 0 ? star : ""),
  value: isSeen(figure) ? figure.value : null,
});

const urgency = ["missed", "inconclusive", "met"];

/** The missed ones first. `whose` adds a column. */
export function thresholdsTable<Each extends Verdict>(
  verdicts: Each[],
  whose?: (verdict: Each) => string,
): Table {
  return {
    title: "Thresholds",
    id: "thresholds",
    header: ["Threshold", ...(whose ? ["Variant"] : []), "Verdict", "Seen"],
    rows: verdicts
      .toSorted((a, b) => urgency.indexOf(a.verdict) - urgency.indexOf(b.verdict))
      .map((each) => [
        capitalised(each.label),
        ...(whose ? [whose(each)] : []),
        { text: describeVerdict(each), isBad: each.verdict !== "met" },
        each.detail,
      ]),
  };
}
