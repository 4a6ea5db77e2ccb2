import { parseDuration } from "../../../base/duration.js";
import { parseQuantity } from "../../../base/quantity.js";

/** A number of 0 or more as a spreadsheet writes it. Undefined if the text is no number, and an Error if it could be two. */
export function readNumber(written: string, isCommaFile: boolean): number | Error | undefined {
  const text = written.replace(/(?<=\d)[ \u00a0\u202f'’](?=\d{3}\b)/g, "");
  if (/^[1-9]\d{0,2},\d{3}$/.test(text) || (!isCommaFile && /^[1-9]\d{0,2}\.\d{3}$/.test(text)))
    return new Error(
      "may have a thousands separator or a decimal mark; format the column as a plain number.",
    );
  if (/^\d{1,3}(,\d{3})+(\.\d+)?$/.test(text) && !text.startsWith("0"))
    return Number(text.replaceAll(",", ""));
  if (/^\d{1,3}(\.\d{3})+,\d+$|^\d{1,3}(\.\d{3}){2,}$/.test(text))
    return Number(text.replaceAll(".", "").replace(",", "."));
  const [, decimals = "", exponent = "0"] = /^\d[.,](\d+)E\+(\d+)$/.exec(text) ?? [];
  if (Number(exponent) > decimals.length)
    return new Error(
      "has lost digits to a spreadsheet's scientific notation; format the column as a plain number.",
    );
  return /^\+?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?$/i.test(text)
    ? Number(text.replace(",", "."))
    : undefined;
}

export function readCount(text: string, isCommaFile: boolean): number | Error {
  return readNumber(text, isCommaFile) ?? new Error("is not a number of 0 or more.");
}

/** In the resource's base unit. `unit`, such as m or Mi, applies to a plain number. */
export function readQuantity(unit = ""): (text: string, isCommaFile: boolean) => number | Error {
  return (text, isCommaFile) => {
    const number = readNumber(text, isCommaFile);
    if (number !== undefined)
      return number instanceof Error ? number : number * (parseQuantity(`1${unit}`) ?? 1);
    const amount = parseQuantity(text.replace(" ", ""));
    return amount !== undefined && amount >= 0
      ? amount
      : new Error("is not a quantity of 0 or more; write a number such as 4, 500m or 16Gi.");
  };
}

/** Later than this, a time in seconds is taken for a date. */
export const firstDateSeconds = 1e9;

/** Milliseconds, in UTC unless the text says otherwise. NaN if it is no date. */
function readDate(text: string): number {
  if (/^(\d\d?[- ][a-z]{3,9}[- ]|[a-z]{3,9} \d\d?, )\d{4}( [\d:]+( [AP]M)?)?$/i.test(text))
    return Date.parse(`${text} UTC`);
  const [, day, time = "0:00", zone = "Z"] =
    /^(\d{4}[-/]\d\d[-/]\d\d)(?:[T ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[-+]\d\d:?\d\d)?)?$/.exec(
      text.replace(/^(\d\d)\.(\d\d)\.(\d{4})/, "$3-$2-$1"),
    ) ?? [];
  return day ? Date.parse(`${day.replaceAll("/", "-")}T${time.replace(/^\d:/, "0$&")}${zone}`) : NaN;
}

/** Seconds: a number of `unit`s, a duration, h:mm:ss, or a date. */
export function readTime(unit?: string): (text: string, isCommaFile: boolean) => number | Error {
  const unitMs = unit === "d" ? 86_400_000 : (parseDuration(`1${unit ?? "s"}`) ?? 1000);
  return (text, isCommaFile) => {
    if (!unit && /^[45]\d{4}[.,]\d{5,}$/.test(text))
      return new Error(
        "may be a spreadsheet's number for a date; give this column's unit, d or s, under columns.",
      );
    if (/^\d\d?\/\d\d?\/\d+/.test(text))
      return new Error("may have its day or its month first; format the column as 2025-01-31 14:00:00.");
    const number = readNumber(text, isCommaFile);
    if (number !== undefined) return number instanceof Error ? number : (number * unitMs) / 1000;
    const [, hours, minutes, seconds] = /^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/.exec(text) ?? [];
    if (hours) return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    const ms = parseDuration(text) ?? readDate(text);
    return Number.isNaN(ms)
      ? new Error("is not a time; write seconds, a duration such as 1h30m, or a date as 2025-01-31 14:00:00.")
      : ms / 1000;
  };
}
