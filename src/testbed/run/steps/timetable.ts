import PQueue from "p-queue";
import type { RunContext } from "../../input/scenario/step.js";
import { noteLag } from "./load-change.js";
import { sideBySide } from "./side-by-side.js";

export interface Entry {
  /** Seconds from the step's start. */
  at: number;
  /** Entries with one key are written in order. */
  key: string;
  /** Called on time. What it returns is the write, which may have to wait. */
  begin(context: RunContext): () => Promise<void>;
}

/** Starts each entry at its time, however slow the writes before it are. The first failure ends it. */
export async function followTimetable(outer: RunContext, entries: Entry[], seconds: number): Promise<void> {
  const { context, failing } = sideBySide(outer);
  const { clock, signal } = context;
  const start = clock.time();
  const queue = new PQueue({ concurrency: 128 });
  const underWay = new Map<string, Promise<void>>();
  try {
    for (const entry of entries) {
      const { at, key } = entry;
      await clock.sleepUntil(start + at, signal);
      const write = entry.begin(context);
      const done: Promise<void> = Promise.resolve(underWay.get(key))
        .then(() => queue.add(async () => signal.aborted || write()))
        .then(
          () => noteLag(context, start + at),
          (error: unknown) => failing.abort(error),
        )
        .finally(() => underWay.get(key) === done && underWay.delete(key));
      underWay.set(key, done);
    }
    await clock.sleepUntil(start + seconds, signal);
  } catch (error) {
    failing.abort(error);
  }
  await Promise.all(underWay.values());
  failing.signal.throwIfAborted();
}
