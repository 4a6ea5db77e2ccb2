import PQueue from "p-queue";
import type { Entry, TaskOf } from "../../input/scenario/task.js";
import type { RunContext } from "./context.js";
import { noteLag } from "./load-change.js";
import { sideBySide } from "./side-by-side.js";

function write(entry: Entry, { workloads, signal }: RunContext): Promise<void> {
  if ("workload" in entry)
    return entry.do === "apply" ? workloads.apply(entry.workload, signal) : workloads.remove(entry.workload);
  return entry.do === "start-pod"
    ? workloads.startTraced(entry.owner, entry.manifest(), entry.source)
    : workloads.endTraced(entry.manifest());
}

/** Starts each entry at its time, however slow the writes before it are. The first failure ends it. */
export async function followTimetable(
  { namespaces, entries, seconds }: TaskOf<"replay">,
  outer: RunContext,
): Promise<void> {
  for (const namespace of namespaces) await outer.workloads.apply(namespace, outer.signal);

  const { context, failing } = sideBySide(outer);
  const { clock, signal } = context;
  const start = clock.time();
  const queue = new PQueue({ concurrency: 128 });
  const underWay = new Map<string, Promise<void>>();
  try {
    for (const entry of entries) {
      const { at, key } = entry;
      await clock.sleepUntil(start + at, signal);

      const done: Promise<void> = Promise.resolve(underWay.get(key))
        .then(() => queue.add(async () => signal.aborted || write(entry, context)))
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
