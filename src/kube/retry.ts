import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import { backoffMs, isTransient } from "./api-error.js";

/** Repeats a request that is safe to repeat while its failure looks passing, for up to `withinMs`. */
export function retrying<Result>(
  request: () => Promise<Result>,
  {
    withinMs = 20_000,
    shouldRetry = isTransient,
  }: { withinMs?: number; shouldRetry?: (error: unknown) => boolean } = {},
): Promise<Result> {
  const deadline = Date.now() + withinMs;
  return pRetry(request, {
    retries: Infinity,
    minTimeout: 0,
    async shouldRetry({ error, attemptNumber }) {
      const waitMs = backoffMs(error, attemptNumber);
      if (!shouldRetry(error) || Date.now() + waitMs >= deadline) return false;
      await sleep(waitMs);
      return true;
    },
  });
}
