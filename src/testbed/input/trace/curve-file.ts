import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { readJson } from "../../../base/json-file.js";
import type { Progress } from "../../../base/progress.js";
import { check } from "../../../base/schema.js";
import { plural } from "../../../base/wording.js";
import type { Column } from "./columns.js";
import { readRows } from "./csv.js";
import { checkSpan, firstDateSeconds, RowOrder, TimeColumn } from "./times.js";

/** What a curve's values are. */
export interface CurveValues {
  /** Its key in `columns`, and then the other names that a file may have for it. */
  names: [key: string, ...others: string[]];
  most: number;
  /** Rows of one time may be parts of it, such as those of each pod, so even equal ones are refused. */
  isSum?: boolean;
  read: (text: string, isCommaFile: boolean) => number | Error;
}

export interface CurveFormat {
  time: Column | undefined;
  /** The file's name for the values. */
  column: string | undefined;
  header: boolean;
  values: CurveValues;
}

type Sample = [seconds: number, value: number];

const maxSamples = 500_000;

async function fromCsv(
  file: string,
  format: CurveFormat,
  time: TimeColumn,
  warn: Progress,
): Promise<Sample[]> {
  const { column, header, values } = format;
  const { names, most } = values;
  const times = format.time?.from ? [format.time.from] : header ? ["time", "timestamp", "at"] : ["1"];
  const counts = column ? [column] : header ? names : ["2"];
  const [samples, order] = [new Map<number, number>(), new RowOrder()];
  const fix = `A curve needs time and ${names[0]}; map other names with columns, as in columns: {${names[0]}: NAME}, or set header: false.`;
  for await (const row of readRows(file, [times, counts], fix, header)) {
    const at = row.read(times, time.read) ?? row.refuse(times, "is empty; fill it in, or remove the row.");
    const count =
      row.read(counts, values.read) ?? row.refuse(counts, "is empty; fill it in, or remove the row.");
    if (count > most) row.refuse(counts, `is above the limit of ${most}.`);
    if (values.isSum && samples.has(at))
      row.refuse(
        times,
        "is the time of an earlier row too; keep one row for each time, with the sum over all pods.",
      );
    if ((samples.get(at) ?? count) !== count)
      row.refuse(times, "is the time of an earlier row too; keep one series, and export it in UTC.");
    if (samples.set(at, count).size > maxSamples)
      throw new InputError(`${file}: more than the limit of ${maxSamples} samples; use a longer step.`);
    order.see(at, row.line);
  }
  order.check(file, time, warn);
  return [...samples];
}

const prometheusSchema = z.object(
  {
    data: z.object({
      resultType: z.literal("matrix", "not the result of a range query; use /api/v1/query_range"),
      result: z
        .array(
          z.object({
            values: z
              .array(z.unknown())
              .max(maxSamples, `more than the limit of ${maxSamples} samples; use a longer step`),
          }),
        )
        .min(1, "the query found no series; check its labels and its time range")
        .max(1, "a curve takes exactly one series; narrow the query, or wrap it in sum()"),
    }),
  },
  "not a reply of Prometheus; save the whole of what /api/v1/query_range gives",
);

async function fromPrometheus(
  file: string,
  most: number,
  time: TimeColumn,
  warn: Progress,
): Promise<Sample[]> {
  const reply = await readJson(file, "Save the reply of Prometheus's /api/v1/query_range.");
  const values = check(prometheusSchema, reply, file).data.result[0]?.values ?? [];
  const samples = values.map((each): Sample => {
    const [at, count] = Array.isArray(each) ? (each as unknown[]) : [];
    return [typeof at === "number" ? time.ofNumber(at) : NaN, /\d/.test(String(count)) ? Number(count) : NaN];
  });
  const isBad = ([at, count]: Sample): boolean => !(at >= 0 && count >= 0 && count <= most);
  const first = samples.findIndex(isBad);
  if (first >= 0)
    throw new InputError(
      `${file}: data.result[0].values[${first}]: ${JSON.stringify(values[first])} is not a time and a number from 0 to ${most}; that goes for ${plural(samples.filter(isBad).length, "sample")} of ${samples.length}. For NaN and gaps, write the query as (QUERY >= 0) or vector(0).`,
    );
  const back = samples.findIndex(([at], index) => at < (samples[index - 1]?.[0] ?? 0));
  if (back >= 0)
    warn(
      `${file}: data.result[0].values[${back}]: its time is before the previous one, so the samples are put in order of time`,
    );
  return samples;
}

/** In order of time. Dates count from the earliest. */
export async function readCurve(file: string, format: CurveFormat, warn: Progress): Promise<Sample[]> {
  const time = new TimeColumn("time", format.time);
  const read = (): Promise<Sample[]> =>
    /\.json$/i.test(file)
      ? fromPrometheus(file, format.values.most, time, warn)
      : fromCsv(file, format, time, warn);
  let samples = await read();
  if (time.settle(file, warn)) samples = await read();
  const first = samples.sort((a, b) => a[0] - b[0])[0]?.[0];
  if (first === undefined) throw new InputError(`${file}: holds no sample.`);
  const origin = first >= firstDateSeconds ? first : 0;
  checkSpan(`${file}: the curve lasts`, (samples.at(-1)?.[0] ?? 0) - origin, warn);
  // A spreadsheet's day numbers are a little off whole seconds.
  return samples.map(([at, count]) => [Number((at - origin).toFixed(time.unit === "d" ? 0 : 6)), count]);
}
