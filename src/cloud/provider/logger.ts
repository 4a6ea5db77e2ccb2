import { destination, pino, stdTimeFunctions } from "pino";
import type { Logger } from "pino";

/** JSON lines on stderr; on a terminal, the same lines in a readable form. */
export async function createLogger(level: string): Promise<Logger> {
  const options = {
    level,
    base: null,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  if (!process.stderr.isTTY) return pino(options, destination({ dest: 2, sync: true }));
  const { build } = await import("pino-pretty");
  return pino(options, build({ destination: 2, singleLine: true, sync: true }));
}
