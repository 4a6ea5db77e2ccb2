import type { Logger } from "pino";

/** Logs a recurring kind of trouble at most once in 10 s, with how often it was left out since the line before. */
export function throttledWarning(logger: Logger, message: string): (reason: string, fields?: object) => void {
  let [loggedAt, leftOut] = [0, 0];
  return (reason, fields) => {
    if (Date.now() - loggedAt < 10_000) {
      leftOut++;
      return;
    }
    logger.warn({ reason, ...fields, leftOut: leftOut || undefined }, message);
    [loggedAt, leftOut] = [Date.now(), 0];
  };
}
