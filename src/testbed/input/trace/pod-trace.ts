import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { strict } from "../../../base/schema.js";
import { firstDateSeconds, readQuantity, readTime } from "./cells.js";
import { quantityColumn, timeColumn } from "./columns.js";
import { readRows } from "./csv.js";

export const podColumns = strict({
  name: z.string().optional(),
  start: timeColumn,
  end: timeColumn,
  duration: timeColumn,
  cpu: quantityColumn,
  memory: quantityColumn,
  gpu: quantityColumn,
});

export interface TraceWindow {
  from: number;
  to: number;
  /** Also take the pods that began earlier and are still running at `from`. */
  carryOver: boolean;
}

/** Times are seconds from the window's start. `end` is Infinity for a pod that outlasts the window. */
export interface TracePod {
  name: string | undefined;
  start: number;
  end: number;
  cpu: number;
  memory: number;
  gpu: number;
}

export const maxTracePods = 500_000;

async function* readPods(file: string, columns: z.output<typeof podColumns>): AsyncGenerator<TracePod> {
  type Key = Exclude<keyof typeof columns, "name">;
  const header = (key: Key): string => columns[key]?.from ?? key;
  const ends = columns.duration
    ? ["duration" as const]
    : columns.end
      ? ["end" as const]
      : (["end", "duration"] as const);
  const named = [columns.name, columns.gpu && header("gpu")].flatMap((each) => (each ? [[each]] : []));
  const required = [[header("start")], ends.map(header), [header("cpu")], [header("memory")], ...named];
  for await (const row of readRows(
    file,
    required,
    "A trace needs start, end or duration, cpu and memory; map other names with columns.",
  )) {
    const time = (key: Key): number | undefined => row.read([header(key)], readTime(columns[key]?.unit));
    const amount = (key: Key): number | undefined =>
      row.read([header(key)], readQuantity(columns[key]?.unit));
    const empty = (key: Key): never => row.refuse(header(key), "is empty; fill it in, or remove the row.");
    const start = time("start") ?? empty("start");
    const end = (columns.duration ? undefined : time("end")) ?? start + (time("duration") ?? Infinity);
    if (end < start)
      row.refuse(
        header("end"),
        "is before the row's start; swap them, or leave it empty for a pod that never ends.",
      );
    const [cpu, memory, gpu] = [
      amount("cpu") ?? empty("cpu"),
      amount("memory") ?? empty("memory"),
      amount("gpu") ?? 0,
    ];
    if (memory > 0 && memory < 1e6)
      row.refuse(
        header("memory"),
        `comes to ${memory} bytes; write a unit such as Gi, or give one in columns.memory.unit.`,
      );
    if (!Number.isInteger(gpu))
      row.refuse(header("gpu"), "is not a whole number, and Kubernetes does not share a GPU; round it up.");
    yield { name: row.read([columns.name ?? "name"], String), start, end, cpu, memory, gpu };
  }
}

/** Checks every row, and keeps only those in the window. Dates count from the earliest; other times from 0. */
export async function readPodTrace(
  file: string,
  columns: z.output<typeof podColumns>,
  window: TraceWindow,
): Promise<{ pods: TracePod[]; leftOut: number }> {
  let [first, last] = [Infinity, 0];
  for await (const { start } of readPods(file, columns))
    [first, last] = [Math.min(first, start), Math.max(last, start)];
  if (first === Infinity) throw new InputError(`${file}: has a header but no row.`);
  const origin = first >= firstDateSeconds ? first : 0;
  const [from, to] = [origin + window.from, origin + window.to];
  const pods: TracePod[] = [];
  let leftOut = 0;
  for await (const pod of readPods(file, columns)) {
    const isEarlier = pod.start < from;
    if (pod.start >= to || (isEarlier && pod.end <= from)) continue;
    if (isEarlier && !window.carryOver) leftOut++;
    else
      pods.push({
        ...pod,
        start: Math.max(0, pod.start - from),
        end: pod.end > to ? Infinity : pod.end - from,
      });
    if (pods.length > maxTracePods)
      throw new InputError(
        `${file}: more than the limit of ${maxTracePods} pods in one replay; narrow it with from and to.`,
      );
  }
  if (pods.length === 0)
    throw new InputError(
      `${file}: no pod starts between from and to; its pods start from ${first - origin} s to ${last - origin} s.`,
    );
  return { pods, leftOut };
}
