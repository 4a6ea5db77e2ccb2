import { join } from "node:path";
import { messageOf } from "../../base/errors.js";
import { historyOf } from "../judge/history/history.js";
import { resultOf } from "../judge/result/result.js";
import { logName, readLog } from "../record/log-file.js";
import type { Plan } from "./plan.js";
import { cutTo } from "./span.js";
import { foreignTo, storedRuns } from "./store.js";
import type { StoredRun } from "./store.js";
import { summarise } from "./summary.js";
import type { EndedRun, SweepResult } from "./summary.js";

async function read({ directory, error }: StoredRun, cutSeconds?: number): Promise<EndedRun> {
  if (error !== undefined) return { error };
  try {
    const whole = resultOf(await historyOf(readLog(join(directory, logName))));
    const { outcome, figures, phases, workloads, groups, fidelity, thresholds } =
      cutSeconds === undefined ? whole : await cutTo(whole, readLog(join(directory, logName)), cutSeconds);
    const failed = whole.steps.find((step) => step.error);
    return {
      result: { outcome, figures, phases, workloads, groups, fidelity, thresholds },
      error: failed && `${failed.title}: ${failed.error}`,
      seconds: whole.figures.duration ?? 0,
    };
  } catch (cause) {
    return { error: messageOf(cause) };
  }
}

/** Sums up the plan's runs in `out`, each over the span that all of them have measured. */
export async function collect(out: string, plan: Plan): Promise<SweepResult> {
  const whyForeign = foreignTo(plan);
  const stored = (await storedRuns(out)).filter((run) => !whyForeign(run));
  const ended = new Map<string, EndedRun>();
  for (const run of stored) ended.set(run.id, await read(run));
  const good = stored.filter(({ id }) => ended.get(id)?.error === undefined);
  const shortest = Math.min(...good.map(({ id }) => ended.get(id)?.seconds ?? 0));
  for (const run of good) ended.set(run.id, await read(run, shortest));
  return summarise(plan, ended);
}
