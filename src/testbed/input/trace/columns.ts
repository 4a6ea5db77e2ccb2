import { z } from "zod";
import { parseDuration } from "../../../base/duration.js";
import { strict } from "../../../base/schema.js";

export interface Column {
  from?: string;
  unit?: string;
}

export const columnName = z.union(
  [z.string(), z.int().min(1).transform(String)],
  "write the file's name for it, or its number",
);

export const hasHeader = z
  .boolean()
  .default(true)
  .describe("false for a file without one, whose columns go by number from 1");

const factorHint = "write a factor above 0, such as 0.1 for a tenth";
export const scaleFactor = z.number(factorHint).positive(factorHint).default(1);

function column(
  units: [string, ...string[]],
): z.ZodOptional<z.ZodType<Column, string | number | { from?: string | number; unit?: string }>> {
  const whole = strict({ from: columnName.optional(), unit: z.enum(units).optional() });
  return z
    .union(
      [columnName.transform((from): Column => ({ from })), whole],
      "write the file's name for it, or {from, unit}",
    )
    .optional();
}

export const timeColumn = column(["ns", "us", "ms", "s", "m", "h", "d"]);
export const quantityColumn = column(["m", "k", "M", "G", "Ki", "Mi", "Gi", "Ti"]);

/** A duration that may begin with days, as traces are long. In seconds. */
export const traceTime = z.union([z.string(), z.literal(0)]).transform((value, context) => {
  const [, days = "0", rest = ""] = /^(?:(\d+)d)?(.*)$/s.exec(String(value)) ?? [];
  const ms = rest === "" && value !== "" ? 0 : parseDuration(rest);
  if (ms !== undefined) return Number(days) * 86_400 + ms / 1000;
  context.addIssue(`${JSON.stringify(value)} is not a duration; write one such as 90m, 2h or 148d`);
  return z.NEVER;
});
