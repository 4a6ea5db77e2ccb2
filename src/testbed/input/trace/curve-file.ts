import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { plural } from "../../../base/wording.js";
import type { StringMap } from "../../../kube/node.js";
import type { Column } from "./columns.js";
import { readRows } from "./csv.js";
import { readReply, sampleOf } from "./prometheus-reply.js";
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

/** The rows of a CSV file, or one series of a reply. */
export interface FileCurve {
  labels: StringMap;
  samples: Sample[];
}

export interface CurveFile {
  /** Each in order of time. */
  curves: FileCurve[];
  /** If its times are dates: the earliest, in Unix seconds, from which they now count. */
  date: number | undefined;
}

const maxSamples = 500_000;

async function fromCsv(
  file: string,
  format: CurveFormat,
  time: TimeColumn,
  warn: Progress,
): Promise<FileCurve[]> {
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
  return [{ labels: {}, samples: [...samples] }];
}

async function fromPrometheus(
  file: string,
  most: number,
  time: TimeColumn,
  warn: Progress,
): Promise<FileCurve[]> {
  const { series, partial } = await readReply(file);
  if (series.length === 0)
    throw new InputError(
      `${file}: data.result: the query found no series; check its labels and its time range`,
    );
  if (partial.length > 0)
    warn(`${file}: the server says that this answer may be partial: ${partial.join("; ")}`);
  return series.map(({ labels, values }, place) => {
    const field = `${file}: data.result[${place}].values`;
    if (values.length > maxSamples)
      throw new InputError(`${field}: more than the limit of ${maxSamples} samples; use a longer step`);
    const samples = values.map(sampleOf);
    const isBad = ([at, count]: Sample): boolean => !(at >= 0 && count >= 0 && count <= most);
    const first = samples.findIndex(isBad);
    if (first >= 0)
      throw new InputError(
        `${field}[${first}]: ${JSON.stringify(values[first])} is not a time and a number from 0 to ${most}; that goes for ${plural(samples.filter(isBad).length, "sample")} of ${samples.length}. For NaN and gaps, write the query as (QUERY >= 0)${series[1] ? "" : " or vector(0)"}.`,
      );
    const back = samples.findIndex(([at], index) => at < (samples[index - 1]?.[0] ?? 0));
    if (back >= 0)
      warn(`${field}[${back}]: its time is before the previous one, so the samples are put in order of time`);
    for (const sample of samples) sample[0] = time.ofNumber(sample[0]);
    return { labels, samples };
  });
}

export async function readCurves(file: string, format: CurveFormat, warn: Progress): Promise<CurveFile> {
  const time = new TimeColumn("time", format.time);
  const read = (): Promise<FileCurve[]> =>
    /\.json$/i.test(file)
      ? fromPrometheus(file, format.values.most, time, warn)
      : fromCsv(file, format, time, warn);
  let curves = await read();
  if (time.settle(file, warn)) curves = await read();
  let [first, last] = [Infinity, 0];
  for (const { samples } of curves) {
    first = Math.min(first, samples.sort((a, b) => a[0] - b[0])[0]?.[0] ?? NaN);
    last = Math.max(last, samples.at(-1)?.[0] ?? 0);
  }
  if (Number.isNaN(first))
    throw new InputError(`${file}: holds no sample${curves[1] ? " for some series" : ""}.`);
  const date = first >= firstDateSeconds ? first : undefined;
  checkSpan(`${file}: the curve lasts`, last - (date ?? 0), warn);
  for (const { samples } of curves)
    for (const sample of samples) sample[0] = time.since(date ?? 0, sample[0]);
  return { curves, date };
}
