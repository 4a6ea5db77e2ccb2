import { setTimeout as sleep } from "node:timers/promises";
import { backoffMs } from "./api-error.js";

export interface WorkQueueOptions {
  reconcile(key: string): Promise<void>;
  onError(key: string, error: unknown): void;
  /** The pause after each pass, in which a burst of changes comes together. */
  restMs: number;
  signal: AbortSignal;
}

/** Returns a function that has a key reconciled: one pass at a time per key, and again with backoff after an error. */
export function createWorkQueue(options: WorkQueueOptions): (key: string) => void {
  const { restMs, signal } = options;
  const active = new Map<string, { isDue: boolean }>();

  async function work(key: string, state: { isDue: boolean }): Promise<void> {
    let [failures, retryAt] = [0, Infinity];
    while (!signal.aborted && (state.isDue || failures > 0)) {
      // A change does not wait for the backoff, as it may be the cure.
      if (state.isDue || Date.now() >= retryAt) {
        state.isDue = false;
        try {
          await options.reconcile(key);
          failures = 0;
        } catch (error) {
          if (!signal.aborted) options.onError(key, error);
          retryAt = Date.now() + backoffMs(error, ++failures, 30_000);
        }
      }
      await sleep(restMs, undefined, { ref: false });
    }
    active.delete(key);
  }

  return (key) => {
    const state = active.get(key) ?? { isDue: true };
    state.isDue = true;
    if (active.has(key)) return;
    active.set(key, state);
    queueMicrotask(() => void work(key, state));
  };
}
