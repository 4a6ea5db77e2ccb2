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
