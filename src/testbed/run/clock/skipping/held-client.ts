import { setTimeout as sleep } from "node:timers/promises";
import { isTransient } from "../../../../kube/api-error.js";
import type { RequestOptions, Verb } from "../../../../kube/client.js";
import type { DirectClient } from "../../../../kube/transport.js";

export interface Holder {
  holding<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Says that this process has been given work. */
  stir(): void;
  /** On the lab's clock. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

/** Covers the first pauses before a retry, which are on the machine's clock. */
const retryMs = 1000;

/** A client during whose requests no time is skipped, and whose timeouts are on the lab's clock, which Ctrl-Z stops. */
export function heldClient(client: DirectClient, clock: Holder): DirectClient {
  const awaitRetry = (): void => void clock.holding(() => sleep(retryMs, undefined, { ref: false }));

  async function held<Result>(request: Promise<Result>, timeoutMs = 30_000): Promise<Result> {
    const done = new AbortController();
    const expiry = clock.sleep(timeoutMs || Infinity, done.signal).then((): never => {
      throw new Error(`no reply from ${client.server} for ${timeoutMs} ms`);
    });
    try {
      return await clock.holding(() => Promise.race([request, expiry]));
    } catch (error) {
      if (isTransient(error)) awaitRetry();
      throw error;
    } finally {
      // With a reason, as making up an error is slow.
      done.abort(true);
    }
  }

  return {
    ...client,
    keepsWatches: true,
    text: (verb, path, options) =>
      held(client.text(verb, path, { ...options, timeoutMs: 0 }), options?.timeoutMs),
    json: <Result>(verb: Verb, path: string, options?: RequestOptions) =>
      held(client.json<Result>(verb, path, { ...options, timeoutMs: 0 }), options?.timeoutMs),
    async open(verb, path, options) {
      const response = await held(client.open(verb, path, { ...options, timeoutMs: 0 }), options?.timeoutMs);
      return response.on("readable", () => clock.stir()).on("close", awaitRetry);
    },
  };
}
