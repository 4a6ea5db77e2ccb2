import PQueue from "p-queue";
import type { Entry, TaskOf } from "../../input/scenario/task.js";
import { labelled, pacedAt } from "../../input/workload/manifest.js";
import type { RunContext } from "./context.js";
import { noteLag } from "./load-change.js";
import { sideBySide } from "./side-by-side.js";

/** Called on time. What it returns is the write, which may have to wait. */
function begin(
  entry: Entry,
  { emit, workloads, clock, signal }: RunContext,
  counts: Map<string, number>,
): () => Promise<void> {
  if ("workload" in entry)
    return () =>
      entry.do === "apply" ? workloads.apply(entry.workload, signal) : workloads.remove(entry.workload);
  const { owner, source, key } = entry;
  const count = (counts.get(owner) ?? 0) + (entry.do === "start-pod" ? 1 : -1);
  counts.set(owner, count);
  emit({ type: "wanted", workload: owner, count });
  const manifest = entry.manifest();
  return entry.do === "end-pod"
    ? () => workloads.objects.remove(manifest)
    : () =>
        workloads.objects.create(
          manifest,
          pacedAt(clock.speed, labelled(manifest, workloads.labelsFor(owner))),
          `${source}: ${key}`,
        );
}

/** Starts each entry at its time, however slow the writes before it are. The first failure ends it. */
export async function followTimetable(
  { namespaces, entries, seconds }: TaskOf<"replay">,
  outer: RunContext,
): Promise<void> {
  for (const namespace of namespaces) await outer.workloads.apply(namespace, outer.signal);
  const counts = new Map<string, number>();
  const { context, failing } = sideBySide(outer);
  const { clock, signal } = context;
  const start = clock.time();
  const queue = new PQueue({ concurrency: 128 });
  const underWay = new Map<string, Promise<void>>();
  try {
    for (const entry of entries) {
      const { at, key } = entry;
      await clock.sleepUntil(start + at, signal);
      const write = begin(entry, context, counts);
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
