import { z } from "zod";
import { InputError } from "../../../../base/errors.js";
import { strict } from "../../../../base/schema.js";
import { defaultMaxNodes } from "../../../../cloud/config/limits.js";
import { hasHeader, scaleFactor, traceTime } from "../../trace/columns.js";
import { curveColumns, readCurve } from "../../trace/curve-file.js";
import { poolCount } from "../../workload/pool.js";
import { findScalable, workloadName } from "../scalable.js";
import { defineStep } from "../step.js";
import type { Point } from "../task.js";

const points = z
  .array(z.tuple([traceTime, poolCount], "write a time and a count, such as [1h, 80]"))
  .min(1)
  .refine(
    (list) => list.every(([at], index) => at >= (list[index - 1]?.[0] ?? 0)),
    "the times go back; put the points in order",
  );

export const curve = defineStep({
  schema: strict({
    workload: workloadName,
    points: points.optional(),
    file: z
      .string()
      .describe("CSV with time and replicas, or the JSON of a Prometheus range query")
      .optional(),
    columns: curveColumns.default({}),
    header: hasHeader,
    scale: scaleFactor.describe("multiplies each size"),
    hold: z
      .boolean()
      .default(false)
      .describe("keep each size until the next point, in place of moving evenly between them"),
  }).refine(
    (step) => (step.points === undefined) !== (step.file === undefined),
    "give either points or a file",
  ),
  async resolve(written, loading) {
    const workload = findScalable(written.workload, loading);
    const sizes =
      written.points ?? (await readCurve(loading.pathOf(written.file ?? ""), written, loading.warn));
    const given = sizes.map(([at, size]): Point => [at, Math.ceil(size * written.scale - 1e-9) || 0]);
    if (given.some(([, size]) => size > defaultMaxNodes))
      throw new InputError(
        `${loading.source}: scale takes the curve above the limit of ${defaultMaxNodes} replicas; lower it.`,
      );
    const list = written.hold
      ? given.flatMap(([at, size], index): Point[] => [
          [at, given[index - 1]?.[1] ?? size],
          [at, size],
        ])
      : given;
    return {
      title: `follow a curve with ${workload.name}`,
      changesLoad: true,
      seconds: list.at(-1)?.[0],
      task: { do: "curve", workload, points: list },
    };
  },
});
