import { z } from "zod";
import { hasHeader, scaleFactor, traceTime } from "../trace/columns.js";
import type { Column } from "../trace/columns.js";
import { readCurve } from "../trace/curve-file.js";
import type { CurveValues } from "../trace/curve-file.js";
import type { Loading } from "./step.js";
import type { Point } from "./task.js";

export function pointsOf<Input>(
  value: z.ZodType<number, Input>,
  hint: string,
): z.ZodOptional<z.ZodType<Point[], [string | 0, Input][]>> {
  return z
    .array(z.tuple([traceTime, value], hint))
    .min(1)
    .refine(
      (list) => list.every(([at], index) => at >= (list[index - 1]?.[0] ?? 0)),
      "the times go back; put the points in order",
    )
    .optional();
}

/** The keys that every step with a curve has, beside its `points` and `columns`. */
export const curveKeys = {
  file: z.string().describe("CSV, or the JSON of a Prometheus range query").optional(),
  header: hasHeader,
  scale: scaleFactor.describe("multiplies each value"),
  hold: z
    .boolean()
    .default(false)
    .describe("keep each value until the next point, in place of moving evenly between them"),
};

interface WrittenCurve {
  points?: Point[];
  file?: string;
  columns: { time?: Column };
  header: boolean;
  scale: number;
  hold: boolean;
}

export const oneSource = [
  ({ points, file }: WrittenCurve) => (points === undefined) !== (file === undefined),
  "give either points or a file",
] as const;

/** Scaled, and to be joined by straight lines. `column` is the file's name for the values. */
export async function resolvePoints(
  { points, file = "", columns, header, scale, hold }: WrittenCurve,
  column: string | undefined,
  values: CurveValues,
  { pathOf, warn }: Loading,
): Promise<Point[]> {
  const given =
    points ?? (await readCurve(pathOf(file), { time: columns.time, column, header, values }, warn));
  const scaled = given.map(([at, value]): Point => [at, value * scale]);
  if (!hold) return scaled;
  return scaled.flatMap(([at, value], index): Point[] => [
    [at, scaled[index - 1]?.[1] ?? value],
    [at, value],
  ]);
}
