import { z } from "zod";
import { parseDuration } from "../../../base/duration.js";
import { strict } from "../../../base/schema.js";

export interface Column {
  from?: string;
  unit?: string;
}

function column(units: [string, ...string[]]): z.ZodOptional<z.ZodType<Column, string | Column>> {
  const whole = strict({ from: z.string().optional(), unit: z.enum(units).optional() });
  return z
    .union(
      [z.string().transform((from): Column => ({ from })), whole],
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
