export type LogFields = Partial<Record<string, string>>;

/** One entry of the autoscaler's log. */
export interface LogRecord {
  /** Milliseconds since the Unix epoch. */
  wallMs: number;
  isError: boolean;
  /** The Go file that wrote it, without its folder. */
  file?: string;
  /** A whole sentence up to 1.36. From 1.37 most are fixed phrases, and their particulars are in `fields`. */
  message: string;
  fields: LogFields;
}

const header = /^([IWEF])(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{3})\d* +\d+ ([^\s:]+):\d+\] (.*)/s;
const quoted = String.raw`"(?:[^"\\]|\\.)*"`;
const structured = new RegExp(String.raw`^(${quoted})((?: [^\s="]+=.*)?)$`, "s");
/** A value is a block of lines, or else quoted text, a number or JSON, none of which has a space outside quotes. */
const pair = new RegExp(String.raw` ([^\s="]+)=(?:<\n(.*?)\n >|((?:${quoted}|[^\s"])*))`, "gs");
const dayMs = 86_400_000;

const unquoted = (text: string): string =>
  text.startsWith('"')
    ? text.slice(1, -1).replace(/\\(.)/g, (_, escaped: string) => (/[nt]/.test(escaped) ? " " : escaped))
    : text;

/** The header has local time, without a year. */
function timeOf(monthAndTime: string, nowMs: number): number {
  const year = new Date(nowMs).getFullYear();
  const wallMs = Date.parse(`${year}-${monthAndTime}`);
  return wallMs > nowMs + dayMs ? Date.parse(`${year - 1}-${monthAndTime}`) : wallMs;
}

function parseEntry(entry: string, nowMs: number): LogRecord | undefined {
  const [, severity, month, day, time, file, body] = header.exec(entry) ?? [];
  if (body === undefined) return undefined;
  const [, phrase, pairs = ""] = structured.exec(body) ?? [];
  const fields = [...pairs.matchAll(pair)].map(([, key = "", block, value = ""]) => [
    key,
    block?.replace(/\n?\t/g, " ").trim() ?? unquoted(value),
  ]);
  return {
    wallMs: timeOf(`${month}-${day}T${time}`, nowMs),
    isError: severity === "E" || severity === "F",
    file,
    message: phrase === undefined ? body : unquoted(phrase),
    fields: Object.fromEntries(fields) as LogFields,
  };
}

/** Returns a function that takes each line of a log, and gives the record that the line completes. */
export function createLogParser(nowMs: () => number): (line: string) => LogRecord | undefined {
  let held: string[] = [];
  return (line) => {
    // A value of several lines opens with "=<", has each of them behind a tab, and closes with " >".
    if (line === "") return undefined;
    if (held.length > 0 && /^(\t| >)/.test(line)) held.push(line);
    else held = [line];
    if (line.endsWith("=<") || (held.length > 1 && line.startsWith("\t"))) return undefined;
    const entry = held.join("\n");
    held = [];
    return parseEntry(entry, nowMs());
  };
}
