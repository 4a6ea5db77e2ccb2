import { InputError } from "../../base/errors.js";
import type { Plan } from "./plan.js";
import { foreignTo, removeRun, storedRuns } from "./store.js";

/**
 * Returns the ids of the runs that `out` already holds. A run that never got a result is not among them, and is tried
 * again. A shard that has begun here leaves the outdated runs of other shards to those shards.
 */
export async function finishedRuns(out: string, plan: Plan, share?: string[]): Promise<Set<string>> {
  const whyForeign = foreignTo(plan);
  const finished = (await storedRuns(out)).filter(({ error }) => error === undefined);
  const own = finished.filter(({ id }) => share?.includes(id));
  const foreign = (own.length > 0 ? own : finished).find(whyForeign);
  if (foreign)
    throw new InputError(
      `--out ${out}: the inputs have changed since ${foreign.id} ran: ${whyForeign(foreign)}. Choose another directory, or discard its runs with --restart.`,
    );
  return new Set(finished.map(({ id }) => id));
}

/** A shard discards only its `share`. */
export async function discardRuns(out: string, share?: string[]): Promise<void> {
  for (const { id, directory } of await storedRuns(out))
    if (!share || share.includes(id)) await removeRun(directory);
}
