import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { formatTime } from "../../../base/wording.js";
import { hasHeader, scaleFactor, traceTime } from "../trace/columns.js";
import type { Column } from "../trace/columns.js";
import { readCurves } from "../trace/curve-file.js";
import type { CurveFile, CurveValues } from "../trace/curve-file.js";
import type { Workload } from "../workload/workload.js";
import { assignCurves } from "./curve-owners.js";
import type { Owners } from "./curve-owners.js";
import type { Action, Loading } from "./step.js";
import { parallel } from "./steps/parallel.js";
import type { ExternalSeries, Point } from "./task.js";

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
  from: traceTime.describe("leave out this much of the curve's start").optional(),
  to: traceTime.describe("end this long after the curve's start").optional(),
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
  from?: number;
  to?: number;
  columns: { time?: Column };
  header: boolean;
  scale: number;
  hold: boolean;
}

export const oneSource = [
  ({ points, file }: WrittenCurve) => (points === undefined) !== (file === undefined),
  "give either points or a file",
] as const;

/** The part of a line between two times, counted from the first. */
export function cutPoints(points: Point[], from: number, to: number): Point[] {
  /** On the way to the point at `next`. There is none before the first. */
  function valueAt(time: number, next: number): Point[] {
    const [before, after] = [points.at(next < 0 ? -1 : next - 1), points[next]];
    if (next === 0 || !before) return [];
    const slope = after ? (after[1] - before[1]) / (after[0] - before[0]) : 0;
    return [[time, before[1] + slope * (time - before[0])]];
  }
  const end = points.findIndex(([at]) => at >= to);
  return [
    ...valueAt(
      from,
      points.findIndex(([at]) => at > from),
    ),
    ...points.filter(([at]) => at > from && at < to),
    ...(end < 0 ? [] : valueAt(to, end)),
  ].map(([at, value]) => [at - from, value]);
}

/** Scaled and cut, and to be joined by straight lines. */
function shaped(given: Point[], { scale, hold, from, to }: WrittenCurve): Point[] {
  const scaled = scale === 1 ? given : given.map(([at, value]): Point => [at, value * scale]);
  const line = hold
    ? scaled.flatMap(([at, value], index): Point[] => [
        [at, scaled[index - 1]?.[1] ?? value],
        [at, value],
      ])
    : scaled;
  return (from ?? to) === undefined ? line : cutPoints(line, from ?? 0, to ?? Infinity);
}

export interface CurveKind<Subject> extends Owners<Subject> {
  values: CurveValues;
  /** The file's name for the values. */
  column: string | undefined;
  /** The step's title if the file has several series, up to the number of workloads. */
  titleOfAll: string;
  follow(points: Point[], owner: Subject | Workload): Action;
}

/** One action for each series, side by side. */
export async function resolveCurves<Subject extends Workload | ExternalSeries>(
  written: WrittenCurve,
  kind: CurveKind<Subject>,
  loading: Loading,
): Promise<Action> {
  const { points, file = "", columns, header, from = 0, to = Infinity } = written;
  const { source, warn } = loading;
  const path = points ? source : loading.pathOf(file);
  const { curves, date }: CurveFile = points
    ? { curves: [{ labels: {}, samples: points }], date: undefined }
    : await readCurves(path, { ...kind, time: columns.time, header }, warn);
  const end = curves.reduce((most, { samples }) => Math.max(most, samples.at(-1)?.[0] ?? 0), 0);
  if (from >= to) throw new InputError(`${source}: from is not before to; swap them.`);
  if (from > 0 && from >= end)
    throw new InputError(`${source}: from: the curve ends at ${formatTime(end)}; choose an earlier time.`);
  if (to > end && to < Infinity)
    warn(`${source}: to: the curve ends at ${formatTime(end)}, and so does the step`);

  const actions = assignCurves(curves, kind, path, loading).flatMap(([owner, samples]) => {
    const own = shaped(samples, written);
    return own.length > 0 ? kind.follow(own, owner) : [];
  });
  const [first, second] = actions;
  if (!first) throw new InputError(`${source}: to: the curve has not begun by then; choose a later time.`);
  const replayed = { dates: date === undefined ? [] : [date + from], skipsStart: from > 0 };
  if (!second) return { ...first, replayed };
  const branches = actions.map((action) => [{ ...action, type: action.task.do, source, name: undefined }]);
  const title = `${kind.titleOfAll} ${actions.length} workloads`;
  return { ...parallel(branches), title, replayed };
}
