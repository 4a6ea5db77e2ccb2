import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { strict } from "../../../base/schema.js";
import { readQuantity, readWholeCount } from "./cells.js";
import { columnName, quantityColumn, timeColumn } from "./columns.js";
import { readRows } from "./csv.js";
import { checkSpan, firstDateSeconds, RowOrder, TimeColumn } from "./times.js";

export const podColumns = strict({
  name: columnName.optional(),
  count: columnName.optional(),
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

const maxTracePods = 500_000;

export interface TraceFormat {
  columns: z.output<typeof podColumns>;
  header: boolean;
  /** Multiplies the number of pods. */
  scale: number;
}

/** `start` is -Infinity for a pod that began before the trace. */
type TraceRow = TracePod & { count: number; line: number };
type TimeColumns = Record<"start" | "end" | "duration", TimeColumn>;

async function* readPods(
  file: string,
  { columns, header: hasHeader }: TraceFormat,
  times: TimeColumns,
): AsyncGenerator<TraceRow> {
  type Key = Exclude<keyof typeof columns, "name" | "count">;
  const header = (key: Key): string => columns[key]?.from ?? key;
  const ends = columns.duration
    ? ["duration" as const]
    : columns.end
      ? ["end" as const]
      : (["end", "duration"] as const);
  const named = [columns.name, columns.count, columns.gpu && header("gpu")].flatMap((each) =>
    each ? [[each]] : [],
  );
  const required = [[header("start")], ends.map(header), [header("cpu")], [header("memory")], ...named];
  const fix =
    "A trace needs start, end or duration, cpu and memory; map other names with columns, or set header: false.";
  for await (const row of readRows(file, required, fix, hasHeader)) {
    const time = (key: keyof TimeColumns): number | undefined => row.read([header(key)], times[key].read);
    const amount = (key: Key): number | undefined =>
      row.read([header(key)], readQuantity(columns[key]?.unit));
    const empty = (key: Key): never => row.refuse(header(key), "is empty; fill it in, or remove the row.");
    const start = time("start") ?? -Infinity;
    const given = columns.duration ? undefined : time("end");
    const duration = given === undefined ? time("duration") : undefined;
    if (start === -Infinity && duration !== undefined)
      row.refuse(
        header("start"),
        "is empty, so its duration does not say when it ends; fill it in, or give an end.",
      );
    const end = given ?? (duration === undefined ? Infinity : start + duration);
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
    if (cpu >= 1000 && !columns.cpu?.unit)
      row.refuse(header("cpu"), `comes to ${cpu} cores; if it is in millicores, set columns.cpu.unit to m.`);
    if (!Number.isInteger(gpu))
      row.refuse(header("gpu"), "is not a whole number, and Kubernetes does not share a GPU; round it up.");
    const count = row.read([columns.count ?? "count"], readWholeCount) ?? 1;
    yield {
      name: row.read([columns.name ?? "name"], String),
      start,
      end,
      cpu,
      memory,
      gpu,
      count,
      line: row.line,
    };
  }
}

/** Settles the columns' units. Resolves to the first and the last start. */
async function survey(
  file: string,
  format: TraceFormat,
  times: TimeColumns,
  warn: Progress,
): Promise<[number, number]> {
  const order = new RowOrder();
  let [first, last, firstEnd, rows] = [Infinity, 0, Infinity, 0];
  for await (const { start, end, line } of readPods(file, format, times)) {
    [rows, firstEnd] = [rows + 1, Math.min(firstEnd, end)];
    if (start === -Infinity) continue;
    [first, last] = [Math.min(first, start), Math.max(last, start)];
    order.see(start, line);
  }
  if (rows === 0) throw new InputError(`${file}: has a header but no row.`);
  const changed = Object.values(times).filter((column) => column.settle(file, warn));
  const { unit = "s" } = times.start;
  for (const column of [times.end, times.duration])
    if (column.hasNumbers && !column.unit && unit !== "s")
      column.refuse(file, `the start is in ${unit}, and this may be too`, unit);
  if (changed.length > 0) return survey(file, format, times, warn);
  order.check(file, times.start, warn);
  // Without any start, the first end is all that is known of when the trace began.
  return first === Infinity ? [firstEnd === Infinity ? 0 : firstEnd, 0] : [first, last];
}

/** Checks every row, and keeps only those in the window. Dates count from the earliest start; other times from 0. */
export async function readPodTrace(
  file: string,
  format: TraceFormat,
  window: TraceWindow,
  warn: Progress,
): Promise<{ pods: TracePod[]; leftOut: number }> {
  const column = (key: keyof TimeColumns): TimeColumn => new TimeColumn(key, format.columns[key]);
  const times = { start: column("start"), end: column("end"), duration: column("duration") };
  const [first, last] = await survey(file, format, times, warn);
  const origin = first >= firstDateSeconds ? first : 0;
  checkSpan(`${file}: its starts span`, last - origin);
  const [from, to] = [origin + window.from, origin + window.to];
  const pods: TracePod[] = [];
  // What a scale leaves over goes to the next row, so a tenth is every tenth pod.
  let [leftOut, owed] = [0, 0.5];
  for await (const { count, line, ...pod } of readPods(file, format, times)) {
    if (pod.end < pod.start)
      throw new InputError(
        `${file}, line ${line}, column "${format.columns.end?.from ?? "end"}": is before the row's start; swap them, or leave it empty for a pod that never ends.`,
      );
    const isEarlier = pod.start < from;
    if (pod.start >= to || (isEarlier && pod.end <= from)) continue;
    if (isEarlier && !window.carryOver) {
      leftOut += count;
      continue;
    }
    owed += count * format.scale;
    if (pods.length + Math.floor(owed) > maxTracePods)
      throw new InputError(
        `${file}: more than the limit of ${maxTracePods} pods in one replay; narrow it with from and to, or lower scale.`,
      );
    for (; owed >= 1; owed--)
      pods.push({
        ...pod,
        start: Math.max(0, pod.start - from),
        end: pod.end > to ? Infinity : pod.end - from,
      });
  }
  if (pods.length === 0)
    throw new InputError(
      owed > 0.5
        ? `${file}: scale leaves no pod between from and to; raise it.`
        : `${file}: no pod starts between from and to; ${leftOut > 0 ? "carryOver: true takes those that began earlier" : `its pods start from ${first - origin} s to ${last - origin} s`}.`,
    );
  return { pods, leftOut };
}
