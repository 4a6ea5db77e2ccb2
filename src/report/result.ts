import { z } from "zod";
import { check } from "../config/schema.js";
import type { Source } from "../config/yaml.js";
import { InputError } from "../errors.js";
import { figureNames, formatFigure } from "./figures.js";
import type { FigureName } from "./figures.js";

const numbers = z.array(z.number());
const figureName = z.enum(figureNames);

const resultSchema = z.object({
  version: z.literal(
    1,
    "not a format that this release reads; use the release that wrote it, or a newer one",
  ),
  name: z.string(),
  startedAt: z.string(),
  outcome: z.enum(["passed", "missed", "failed"]),
  seed: z.number(),
  versions: z.record(z.string(), z.string().nullable()),
  autoscalerFlags: z.array(z.string()),
  steps: z.array(
    z.object({ title: z.string(), at: z.number(), seconds: z.number(), error: z.string().optional() }),
  ),
  // A figure that a later release adds reads as unmeasured in an older file.
  figures: z.record(figureName, z.number().nullable().default(null)),
  thresholds: z.array(
    z.object({
      figure: figureName,
      min: z.number().optional(),
      max: z.number().optional(),
      met: z.boolean(),
    }),
  ),
  faults: z.array(z.object({ at: z.number(), label: z.string() })),
  timeline: z.object({
    at: numbers,
    pendingPods: numbers,
    cost: numbers,
    nodes: z.array(z.object({ group: z.string(), counts: numbers })),
  }),
});

/** result.json. Times are seconds since the first step began. */
export type Result = z.output<typeof resultSchema>;
export type Threshold = Result["thresholds"][number];

export function parseResult({ name, text }: Source): Result {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new InputError(`${name}: not JSON. Pass the result.json that \`run\` wrote, or its directory.`, {
      cause,
    });
  }
  return check(resultSchema, value, name, { keepNulls: true });
}

export function describeThreshold({ figure, min, max }: Threshold): string {
  const bounds = [
    min !== undefined && `at least ${formatFigure(figure, min)}`,
    max !== undefined && `at most ${formatFigure(figure, max)}`,
  ];
  return bounds.filter(Boolean).join(" and ");
}

export interface Difference {
  figure: FigureName;
  a: number | null;
  b: number | null;
  difference: number | null;
}

export function differences(first: Result, second: Result): Difference[] {
  return figureNames.map((figure) => {
    const [a, b] = [first.figures[figure], second.figures[figure]];
    return { figure, a, b, difference: a === null || b === null ? null : b - a };
  });
}
