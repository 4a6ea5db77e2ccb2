import { plainValue } from "../figures/figure.js";
import type { Figure } from "../figures/figure.js";
import type { FigureName } from "../figures/figures.js";
import { formatFigure, formatPlainly, nameInWords } from "../figures/format.js";
import { pathOf } from "../figures/scope.js";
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

type Bounded = Bounds & { scope?: string; figure: FigureName };

export const titleOfBounds = (threshold: Bounded): string =>
  `${pathOf(threshold.scope, threshold.figure)} is ${describeThreshold(threshold, formatPlainly)}`;

export const labelOfBounds = (threshold: Bounded): string =>
  `${nameInWords(threshold.figure, threshold.scope)} ${describeThreshold(threshold)}`;

function describeThreshold(
  { figure, min, max }: Bounded,
  format: typeof formatPlainly = formatFigure,
): string {
  const bounds = [
    min !== undefined && `at least ${format(figure, min)}`,
    max !== undefined && `at most ${format(figure, max)}`,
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
