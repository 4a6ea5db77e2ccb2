import { InputError } from "../../base/errors.js";
import type { Plan } from "./plan.js";
import { copyRun, foreignTo, readPlan, storedRuns, writePlan } from "./store.js";

/** A sentence for each run that was left out. */
export interface Merged {
  repeated: string[];
  foreign: string[];
}

/** Plans with the same mark ask the same question. A gate that starts no lab has no inputs, only its changes. */
const markOf = ({ variants, values }: Plan): string =>
  JSON.stringify([variants.map(({ inputs }) => inputs), values?.changes]);

/** Returns the plan that most directories hold, or the first of those. */
export async function commonPlan(directories: string[]): Promise<Plan> {
  const plans = await Promise.all(directories.map(readPlan));
  const marks = plans.map((plan) => `${plan.seeds.join()} ${markOf(plan)}`);
  const votes = marks.map((mark) => marks.filter((other) => other === mark).length);
  const plan = plans[votes.indexOf(Math.max(...votes))];
  if (!plan) throw new InputError("sweep merge: name at least one directory.");
  return plan;
}

/** Copies each run of the sweep into `out` once. */
export async function mergeInto(out: string, directories: string[], plan: Plan): Promise<Merged> {
  const whyForeign = foreignTo(plan);

  const taken = new Map((await storedRuns(out)).map((run) => [run.id, run]));
  for (const run of taken.values())
    if (whyForeign(run))
      throw new InputError(
        `--out ${out}: holds ${run.id} of another sweep: ${whyForeign(run)}. Choose another directory.`,
      );
  await writePlan(out, plan);

  const merged: Merged = { repeated: [], foreign: [] };
  const seen = new Set<string>();
  for (const directory of directories) {
    const runs = await storedRuns(directory);
    if (runs.length === 0 && markOf(await readPlan(directory)) !== markOf(plan))
      merged.foreign.push(`${directory} is foreign, and was left out: it holds the plan of another sweep.`);
    for (const run of runs) {
      const why = whyForeign(run);
      const earlier = taken.get(run.id);
      if (why) merged.foreign.push(`${run.directory} is foreign, and was left out: ${why}.`);
      else if (!earlier || (earlier.error !== undefined && run.error === undefined)) {
        await copyRun(run, out);
        taken.set(run.id, run);
      }
      // An earlier merge's copy of this very run is no repeat.
      else if (earlier.uid !== run.uid || seen.has(run.uid))
        merged.repeated.push(`${run.directory} is repeated, and was left out: ${earlier.directory} counts.`);
      seen.add(run.uid);
    }
  }
  return merged;
}
