import { formatFigure } from "../figures/figures.js";
import type { FigureName } from "../figures/figures.js";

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
