import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { readJson } from "../../../base/json-file.js";
import { check, strict } from "../../../base/schema.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import { firstDateSeconds, readCount, readTime } from "./cells.js";
import { timeColumn } from "./columns.js";
import { readRows } from "./csv.js";

export const curveColumns = strict({ time: timeColumn, replicas: z.string().optional() });

type Sample = [seconds: number, replicas: number];

const maxSamples = 500_000;
const tooMany = `is above the limit of ${defaultMaxNodes} replicas.`;

async function fromCsv(file: string, columns: z.output<typeof curveColumns>): Promise<Sample[]> {
  const times = columns.time?.from ? [columns.time.from] : ["time", "timestamp", "at"];
  const counts = columns.replicas ? [columns.replicas] : ["replicas", "count", "pods", "value"];
  const samples = new Map<number, number>();
  for await (const row of readRows(
    file,
    [times, counts],
    "A curve needs time and replicas; map other names with columns.",
  )) {
    const time =
      row.read(times, readTime(columns.time?.unit)) ??
      row.refuse(times[0] ?? "", "is empty; fill it in, or remove the row.");
    const count =
      row.read(counts, readCount) ?? row.refuse(counts[0] ?? "", "is empty; fill it in, or remove the row.");
    if (count > defaultMaxNodes) row.refuse(counts[0] ?? "", tooMany);
    if ((samples.get(time) ?? count) !== count)
      row.refuse(times[0] ?? "", "is the time of an earlier row too; keep one series.");
    if (samples.set(time, count).size > maxSamples)
      throw new InputError(`${file}: more than the limit of ${maxSamples} samples; use a longer step.`);
  }
  return [...samples];
}

const countHint = `write a count from 0 to ${defaultMaxNodes}; for gaps, end the query with "or vector(0)"`;
const prometheusSchema = z.object({
  data: z.object({
    resultType: z.literal("matrix", "not the result of a range query; use /api/v1/query_range"),
    result: z
      .array(
        z.object({
          values: z
            .array(
              z.tuple([
                z.number(),
                z.coerce.number(countHint).min(0, countHint).max(defaultMaxNodes, countHint),
              ]),
            )
            .max(maxSamples),
        }),
      )
      .length(1, "a curve takes exactly one series; narrow the query, or wrap it in sum()"),
  }),
});

async function fromPrometheus(file: string): Promise<Sample[]> {
  const reply = await readJson(file, "Save the reply of Prometheus's /api/v1/query_range.");
  return check(prometheusSchema, reply, file).data.result[0]?.values ?? [];
}

/** In order of time, with replicas rounded up. Dates count from the earliest. */
export async function readCurve(file: string, columns: z.output<typeof curveColumns>): Promise<Sample[]> {
  const samples = (/\.json$/i.test(file) ? await fromPrometheus(file) : await fromCsv(file, columns)).sort(
    (a, b) => a[0] - b[0],
  );
  const first = samples[0]?.[0];
  if (first === undefined) throw new InputError(`${file}: holds no sample.`);
  return samples.map(([time, count]) => [
    first >= firstDateSeconds ? time - first : time,
    Math.ceil(count - 1e-9) || 0,
  ]);
}
