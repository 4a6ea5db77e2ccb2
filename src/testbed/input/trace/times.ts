import { parseDuration } from "../../../base/duration.js";
import { InputError } from "../../../base/errors.js";
import { readNumber } from "./cells.js";
import type { Column } from "./columns.js";

/** Later than this, a time in seconds is taken for a date. */
export const firstDateSeconds = 1e9;

const day = 86_400;
const unitSeconds: Record<string, number> = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600, d: day };

/** Milliseconds, in UTC unless the text says otherwise. NaN if it is no date. */
export function readDate(text: string): number {
  if (/^(\d\d?[- ][a-z]{3,9}[- ]|[a-z]{3,9} \d\d?, )\d{4}( [\d:]+( [AP]M)?)?$/i.test(text))
    return Date.parse(`${text} UTC`);
  const [, date = "", time = "0:00", hours = "+00", minutes = "00"] =
    /^(\d{4}[-/]\d\d[-/]\d\d)(?:[T ](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:([-+]\d\d):?(\d\d)?)? ?(?:Z|UTC|GMT)?)?$/.exec(
      text.replace(/^(\d\d)\.(\d\d)\.(\d{4})/, "$3-$2-$1"),
    ) ?? [];
  const iso = date.replaceAll("/", "-");
  // JavaScript would take 30 February for a day in March.
  if (new Date(iso).getUTCDate() !== Number(iso.slice(8))) return NaN;
  return Date.parse(`${iso}T${time.replace(/^\d:/, "0$&")}${hours}:${minutes}`);
}

const namedUnits: [RegExp, string][] = [
  [/\b(ms|msec|millis\w*)\b/, "ms"],
  [/\b(us|usec|micros\w*)\b/, "us"],
  [/\b(ns|nanos\w*)\b/, "ns"],
  [/\b(mins|minutes?)\b/, "m"],
  [/\b(hrs?|hours?)\b/, "h"],
  [/\bdays?\b/, "d"],
];

/** Reads one column of times. A plain number says nothing of its unit, so that is settled once all have been seen. */
export class TimeColumn {
  unit: string | undefined;
  hasNumbers = false;
  hasClockTimes = false;
  private readonly key: string;
  private readonly header: string;
  private least = Infinity;
  private leastAboveZero = Infinity;
  private most = 0;
  private all = { thousands: true, hours: true, days: true, minutesOfADay: true };
  private hasLongFraction = false;

  /** `key` is its name under `columns`. */
  constructor(key: string, { from = key, unit }: Column = {}) {
    [this.key, this.header, this.unit] = [key, from, unit];
  }

  /** Seconds: a number of units, a duration, h:mm:ss, or a date. */
  readonly read = (text: string, isCommaFile: boolean): number | Error => {
    if (/^\d\d?\/\d\d?\/\d+/.test(text))
      return new Error("may have its day or its month first; format the column as 2025-01-31 14:00:00.");
    const number = readNumber(text, isCommaFile);
    if (number !== undefined) return number instanceof Error ? number : this.ofNumber(number);
    const [, days = 0, hours, minutes, seconds] =
      /^(?:(\d+) days? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/.exec(text) ?? [];
    this.hasClockTimes ||= hours !== undefined;
    if (hours) return Number(days) * day + Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    const ms = parseDuration(text) ?? readDate(text);
    return Number.isNaN(ms)
      ? new Error("is not a time; write seconds, a duration such as 1h30m, or a date as 2025-01-31 14:00:00.")
      : ms / 1000;
  };

  ofNumber(number: number): number {
    const { all } = this;
    [this.hasNumbers, this.least, this.most] = [
      true,
      Math.min(this.least, number),
      Math.max(this.most, number),
    ];
    all.thousands &&= number % 1000 === 0;
    all.days &&= number % day === 0;
    if (number > 0) this.leastAboveZero = Math.min(this.leastAboveZero, number);
    all.hours &&= number % 3600 === 0;
    all.minutesOfADay &&= Math.abs(number * 1440 - Math.round(number * 1440)) < 0.01;
    this.hasLongFraction ||= Math.abs(number * 1e4 - Math.round(number * 1e4)) > 1e-3;
    const factor = unitSeconds[this.unit ?? "s"] ?? 1;
    return factor < 1 ? number / Math.round(1 / factor) : number * factor;
  }

  /** A spreadsheet's day numbers are a little off whole seconds. */
  since(origin: number, seconds: number): number {
    const parts = this.unit === "d" ? 1 : 1e6;
    return Math.round((seconds - origin) * parts) / parts;
  }

  refuse(file: string, problem: string, unit: string): never {
    const from = this.header === this.key ? "" : `from: ${JSON.stringify(this.header)}, `;
    throw new InputError(
      `${file}, column "${this.header}": ${problem}. Give its unit, as in columns: {${this.key}: {${from}unit: ${unit}}}, or unit: s for seconds.`,
    );
  }

  /** True if the numbers turn out not to be seconds, and must be read again. Refuses those that have two readings. */
  settle(file: string, warn: (warning: string) => void): boolean {
    const { least, most, all } = this;
    if (this.unit || !this.hasNumbers) return false;
    const range = `its numbers, ${least} to ${most},`;
    // From 2001 to 2096.
    this.unit = ["ms", "us", "ns"].find((unit) =>
      [least, most].every((each) => Math.abs(each * (unitSeconds[unit] ?? 0) - 2.5e9) <= 1.5e9),
    );
    if (this.unit && this.key !== "duration") {
      const first = new Date(least * (unitSeconds[this.unit] ?? 0) * 1000).toISOString();
      warn(
        `${file}, column "${this.header}": read as Unix times in ${this.unit}, from ${first}; columns.${this.key}.unit sets that for sure`,
      );
      return true;
    }
    const words = this.header
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .replaceAll("_", " ");
    const [, named] = namedUnits.find(([pattern]) => pattern.test(words)) ?? [];
    if (named && least < firstDateSeconds)
      this.refuse(file, "its name suggests that its numbers are not seconds", named);
    if (least >= 4 * firstDateSeconds)
      this.refuse(file, `${range} are too large for seconds or a Unix time`, "ms");
    // From 2000 to 2099.
    const isDayNumber =
      this.key !== "duration" &&
      least >= 36_526 &&
      most <= 73_050 &&
      (most - least < 400 || this.hasLongFraction);
    if (isDayNumber) this.refuse(file, `${range} may be a spreadsheet's number for a date`, "d");
    if (
      all.minutesOfADay &&
      most < 400 &&
      most > least &&
      (this.hasLongFraction || (most <= 1 && this.key === "time"))
    )
      this.refuse(file, `${range} may be fractions of a day, as a spreadsheet keeps times`, "d");
    const isRoundInSeconds = most < 10_000 || all.days || (all.hours && this.leastAboveZero < day);
    if (all.thousands && !isRoundInSeconds && most > least && least < firstDateSeconds)
      this.refuse(file, `${range} may be milliseconds`, "ms");
    return false;
  }
}

const [longSeconds, longestSeconds] = [31 * day, 5 * 366 * day];

/** `what` begins the message. A span of years is a wrong unit, or a stray row. */
export function checkSpan(what: string, seconds: number, warn?: (warning: string) => void): void {
  const days = `${Math.round(seconds / day)} days`;
  if (seconds > longestSeconds)
    throw new InputError(
      `${what} ${days}, past the limit of 5 years. Give the times their unit under columns, or mend the row that lies apart from the others.`,
    );
  if (seconds > longSeconds)
    warn?.(`${what} ${days}; if that is not meant, give the times their unit under columns`);
}

/** Follows the order of a column's times. */
export class RowOrder {
  private previous = -Infinity;
  private firstBack: number | undefined;

  see(time: number, line: number): void {
    if (time < this.previous) this.firstBack ??= line;
    this.previous = time;
  }

  check(file: string, column: TimeColumn, warn: (warning: string) => void): void {
    if (this.firstBack === undefined) return;
    const where = `${file}, line ${this.firstBack}: its time is before that of the row above`;
    if (column.hasClockTimes)
      throw new InputError(`${where}, which may mean the next day. Add the dates, or sort the rows.`);
    warn(`${where}, so the rows are put in order of time`);
  }
}
