import { InputError } from "../../base/errors.js";
import { changedInputs } from "./plan.js";
import type { Plan, PlannedRun } from "./plan.js";
import { copyRun, foreignTo, removeRun, storedRuns } from "./store.js";

/**
 * Returns the ids of the runs that `out` already holds. A run that never got a result is among them only with
 * `keepsFailed`. A shard that has begun here leaves the outdated runs of other shards to those shards.
 */
export async function finishedRuns(
  out: string,
  plan: Plan,
  { share, keepsFailed }: { share?: string[]; keepsFailed?: boolean },
): Promise<Set<string>> {
  const whyForeign = foreignTo(plan);
  const finished = (await storedRuns(out)).filter(({ error }) => keepsFailed || error === undefined);
  const own = finished.filter(({ id }) => share?.includes(id));
  const foreign = (own.length > 0 ? own : finished).find(whyForeign);
  if (foreign)
    throw new InputError(
      `--out ${out}: the inputs have changed since ${foreign.id} ran: ${whyForeign(foreign)}. Choose another directory, or discard its runs with --restart.`,
    );
  return new Set(finished.map(({ id }) => id));
}

/** Copies into `out` each of these runs that an earlier sweep made with the same inputs and seed. Returns their ids. */
export async function borrowRuns(
  out: string,
  plan: Plan,
  runs: PlannedRun[],
  earlier: string[],
): Promise<string[]> {
  const stored = (await Promise.all(earlier.toSorted().toReversed().map(storedRuns))).flat();
  const borrowed: string[] = [];
  for (const { id, variant, seed } of runs) {
    const same = stored.find(
      (run) =>
        run.error === undefined &&
        run.id.endsWith(`-seed-${seed}`) &&
        changedInputs(run.inputs, plan.variants[variant]?.inputs ?? {}).length === 0,
    );
    if (!same) continue;
    await copyRun({ ...same, id }, out);
    borrowed.push(id);
  }
  return borrowed;
}

/** A shard discards only its `share`. */
export async function discardRuns(out: string, share?: string[]): Promise<void> {
  for (const { id, directory } of await storedRuns(out))
    if (!share || share.includes(id)) await removeRun(directory);
}
