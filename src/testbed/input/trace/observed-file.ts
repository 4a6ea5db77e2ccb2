import { stringify } from "csv-stringify/sync";
import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { formatDate } from "../../../base/wording.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import type { ObservedNodes } from "../../record/events.js";
import { readCount } from "./cells.js";
import { readRows } from "./csv.js";
import { checkSpan, firstDateSeconds, RowOrder, TimeColumn } from "./times.js";

/** A group of "" is the whole cluster. Without `nodes`, the count is not known until the group's next row. */
export interface ObservedRow {
  at: number;
  group: string;
  nodes: number | undefined;
}

const maxRows = 500_000;
const [times, groups, counts] = [
  ["time", "timestamp", "at"],
  ["group", "pool", "node_group", "nodegroup"],
  ["nodes", "count", "value"],
];

/** In order of time. */
async function rowsOf(file: string, time: TimeColumn, warn: Progress): Promise<ObservedRow[]> {
  const [rows, orders] = [new Map<string, ObservedRow>(), new Map<string, RowOrder>()];
  let isTotal: boolean | undefined;
  for await (const row of readRows(file, [times, counts], "It needs the columns time, group and nodes.")) {
    const at = row.read(times, time.read) ?? row.refuse(times, "is empty; fill it in, or remove the row.");
    const [group = "", nodes] = [row.read(groups, String), row.read(counts, readCount)];
    if ((isTotal ??= !group) !== !group)
      row.refuse(
        groups,
        "some rows name a group and some do not; remove those of the total, or keep only them.",
      );
    if ((nodes ?? 0) > defaultMaxNodes) row.refuse(counts, `is above the limit of ${defaultMaxNodes}.`);
    const key = `${at} ${group}`;
    if (rows.has(key))
      row.refuse(
        times,
        "is the time of an earlier row too; keep one row for each time and group, in a column named group.",
      );
    if (rows.set(key, { at, group, nodes }).size > maxRows)
      throw new InputError(
        `${file}: more than the limit of ${maxRows} rows; keep those where a count changes.`,
      );
    const order = orders.get(group) ?? new RowOrder();
    orders.set(group, order);
    order.see(at, row.line);
  }
  for (const order of orders.values()) order.check(file, time, warn);
  return [...rows.values()].sort((a, b) => a.at - b.at);
}

/** Dates count from the earliest, which is the `date`. */
export async function readObserved(file: string, warn: Progress): Promise<ObservedNodes> {
  const time = new TimeColumn("time");
  let rows = await rowsOf(file, time, warn);
  if (time.settle(file, warn)) rows = await rowsOf(file, time, warn);
  const [first, last] = [rows[0]?.at ?? 0, rows.at(-1)?.at ?? 0];
  const date = first >= firstDateSeconds ? first : undefined;
  checkSpan(`${file}: it lasts`, last - (date ?? 0), warn);

  const [byGroup, unknown] = [new Map<string, [number, number][]>(), new Set<string>()];
  const spans: ObservedNodes["spans"] = [];
  for (const [index, { at, group, nodes }] of rows.entries()) {
    const [from, to] = [at, rows[index + 1]?.at ?? at].map((each) => time.since(date ?? 0, each)) as [
      number,
      number,
    ];
    const points = byGroup.get(group) ?? [];
    byGroup.set(group, points);
    if (nodes === undefined) unknown.add(group);
    else {
      unknown.delete(group);
      if (nodes !== points.at(-1)?.[1]) points.push([from, nodes]);
    }
    if (from === to || unknown.size > 0) continue;
    const open = spans.at(-1);
    if (open?.to === from) open.to = to;
    else spans.push({ from, to });
  }
  if (spans.length === 0)
    throw new InputError(
      `${file}: covers no time. Each count holds until the next row, so add a row for the end.`,
    );
  return {
    date,
    spans,
    counts: [...byGroup].map(([group, points]) => ({ group: group || undefined, points })),
  };
}

export const observedText = (rows: ObservedRow[]): string =>
  stringify([
    ["time", "group", "nodes"],
    ...rows.map(({ at, group, nodes }) => [formatDate(at), group, nodes]),
  ]);
