import { overTime } from "../figures/figures.js";
import type { FigureName } from "../figures/figures.js";

/** Runs whose lengths differ by more than this are not alike over time. */
const harmlessShare = 0.05;

export const differInLength = (shortest: number, longest: number): boolean =>
  shortest < longest * (1 - harmlessShare);

/** These are not cut, as that would hide the last of a scale-down, but a longer run may have had more. */
const counts: FigureName[] = ["evictions", "replacements"];

export const dependsOnLength = (name: FigureName): boolean =>
  name !== "duration" && (overTime.includes(name) || counts.includes(name));
