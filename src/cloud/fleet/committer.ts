import { messageOf } from "../../base/errors.js";
import { FleetError } from "./fleet-error.js";
import type { Fleet } from "./fleet.js";
import { ledgerOf } from "./ledger.js";
import { Draft } from "./requests.js";

export interface Committer {
  /**
   * Resolves once the request is recorded and in force; if it rejects, nothing has changed.
   * It rejects as soon as `signal` says that its caller has no more time, whatever write is under way.
   */
  submit(request: (draft: Draft) => void, signal?: AbortSignal): Promise<void>;
  /** Tops groups up, and drops finished work from the ledger. Call it regularly. */
  maintain(): Promise<void>;
  /** Has the next `maintain` write even if the ledger is unchanged. */
  markStale(): void;
}

interface Waiting {
  request(draft: Draft): void;
  signal: AbortSignal | undefined;
  resolve(): void;
  reject(error: unknown): void;
}

const shortLedger = 1000;

/** Records requests before they take effect. Those that arrive during one write share the next. */
export function createCommitter(
  fleet: Fleet,
  save: (ledger: string) => Promise<void>,
  onStale?: () => void,
): Committer {
  let waiting: Waiting[] = [];
  let isWriting = false;
  let isStale = false;
  let saved: { revision: number; text: string } | undefined;

  async function record(draft: Draft): Promise<void> {
    const { revision } = fleet;
    if (isStale) [saved, isStale] = [undefined, false];
    // Finished work may stay in the ledger for a while, and a long ledger is dear to write again and again.
    const slack = Math.max(0, fleet.unsettled - shortLedger);
    if (draft.changes.length === 0 && saved && revision - saved.revision <= slack) return;
    const text = JSON.stringify(ledgerOf(fleet, draft));
    if (text !== saved?.text) {
      // A write that fails may have landed all the same, so the next one must not be skipped.
      saved = undefined;
      await save(text);
    }
    saved = { revision, text };
  }

  async function commit(batch: Waiting[]): Promise<void> {
    const draft = new Draft(fleet);
    const accepted = batch.filter((entry) => {
      if (entry.signal?.aborted) return false;
      try {
        entry.request(draft);
        return true;
      } catch (error) {
        entry.reject(error);
        return false;
      }
    });
    if (accepted.length === 0) return;
    try {
      await record(draft);
    } catch (cause) {
      const message = `the request could not be recorded, so nothing changed: ${messageOf(cause)}`;
      for (const entry of accepted) entry.reject(new FleetError("not-recorded", message, { cause }));
      return;
    }
    if (accepted.some(({ signal }) => signal?.aborted)) {
      // What was written holds a request that has been refused since. Write again without it, even if no other is left.
      isStale = true;
      waiting = [...accepted, { request() {}, resolve() {}, reject() {}, signal: undefined }, ...waiting];
      return;
    }
    draft.apply();
    for (const entry of accepted) entry.resolve();
  }

  async function drain(): Promise<void> {
    isWriting = true;
    while (waiting.length > 0) {
      const batch = waiting;
      waiting = [];
      await commit(batch);
    }
    isWriting = false;
  }

  function submit(request: (draft: Draft) => void, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void =>
        reject(
          new FleetError(
            "not-recorded",
            "the request could not be recorded before the call's deadline, so nothing changed",
          ),
        );
      if (signal?.aborted) return giveUp();
      signal?.addEventListener("abort", giveUp);
      waiting.push({ request, signal, resolve, reject });
      if (!isWriting) void drain();
    });
  }

  return {
    submit,
    maintain: () => submit((draft) => draft.topUp()),
    markStale() {
      isStale = true;
      onStale?.();
    },
  };
}
