import { z } from "zod";

const unitMs: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1e3,
  m: 6e4,
  h: 36e5,
};
const part = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;
// Go holds a duration as int64 nanoseconds.
const longestMs = 9.2e12;

/** Milliseconds in a Go duration that is not negative, such as `1m30s`; otherwise undefined. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  let totalMs = 0;
  let length = 0;
  for (const [whole, amount, unit = ""] of text.matchAll(part)) {
    totalMs += Number(amount) * (unitMs[unit] ?? 0);
    length += whole.length;
  }
  return length > 0 && length === text.length && totalMs <= longestMs ? totalMs : undefined;
}

const hint = "write a duration with a unit, such as 500ms, 45s or 1m30s";

export const durationMs = z.union([z.string(), z.number()], hint).transform((value, context) => {
  const parsed = parseDuration(String(value));
  if (parsed !== undefined) return parsed;
  context.addIssue(`${JSON.stringify(value)} is not a duration; ${hint}`);
  return z.NEVER;
});
