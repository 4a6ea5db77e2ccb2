import { InputError } from "../../base/errors.js";
import type { Plan } from "./plan.js";
import { foreignTo, removeRun, storedRuns } from "./store.js";

/** The ids of the runs that `out` already holds. One that never got a result is not among them, and is tried again. */
export async function finishedRuns(out: string, plan: Plan): Promise<Set<string>> {
  const whyForeign = foreignTo(plan);
  const finished = (await storedRuns(out)).filter(({ error }) => error === undefined);
  for (const run of finished)
    if (whyForeign(run))
      throw new InputError(
        `--out ${out}: the inputs have changed since ${run.id} ran: ${whyForeign(run)}. Choose another directory, or discard its runs with --restart.`,
      );
  return new Set(finished.map(({ id }) => id));
}

/** With `only`, the others are left to the shards that are at work on them. */
export async function discardRuns(out: string, only?: string[]): Promise<void> {
  for (const { id, directory } of await storedRuns(out))
    if (!only || only.includes(id)) await removeRun(directory);
}
