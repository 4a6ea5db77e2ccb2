import { figureTable } from "../figures/figures.js";
import type { FigureName } from "../figures/figures.js";

/** Runs whose lengths differ by more than this share cannot be compared on what accumulates. */
const harmlessShare = 0.05;

export const differInLength = (shortest: number, longest: number): boolean =>
  shortest < longest * (1 - harmlessShare);

/** Whether a sweep counts the figure over the span that all its runs have in common. */
export const isCutToSpan = (name: FigureName): boolean =>
  ["steadily", "in-bursts"].includes(figureTable[name].accumulates);

/** Whether a difference in length makes the figure unfair to compare. The duration is that length itself. */
export const dependsOnLength = (name: FigureName): boolean =>
  name !== "duration" && figureTable[name].accumulates !== "no";
