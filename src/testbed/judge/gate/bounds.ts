import { plainValue } from "../figures/figure.js";
import type { Figure } from "../figures/figure.js";
import type { FigureName } from "../figures/figures.js";
import { formatFigure } from "../figures/format.js";
import type { Judgement } from "./verdict.js";

export interface Bounds {
  min?: number;
  max?: number;
}

export function isWithin(
  value: number | null | undefined,
  { min = -Infinity, max = Infinity }: Bounds,
): boolean {
  return typeof value === "number" && value >= min && value <= max;
}

export function describeBounds({ min, max }: Bounds): string {
  if (min === max) return `${min}`;
  return min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `${min} to ${max}`;
}

export function describeThreshold({ figure, min, max }: Bounds & { figure: FigureName }): string {
  const bounds = [
    min !== undefined && `at least ${formatFigure(figure, min)}`,
    max !== undefined && `at most ${formatFigure(figure, max)}`,
  ];
  return bounds.filter(Boolean).join(" and ");
}

/** A figure that was not seen misses. One inside the bounds is met only if it is trusted, and cannot still grow past them. */
export function judgeBounds(figure: Figure, bounds: Bounds): Judgement {
  const isFinal = figure.kind === "value" || (figure.kind === "at-least" && bounds.max === undefined);
  const met = isWithin(isFinal ? figure.value : plainValue(figure), bounds);
  const trusted = figure.doubts.length === 0;
  return { verdict: !met ? "missed" : isFinal && trusted ? "met" : "inconclusive", met, trusted };
}
