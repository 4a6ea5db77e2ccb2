import { setMaxListeners } from "node:events";
import PQueue from "p-queue";
import { InputError, messageOf } from "../base/errors.js";
import type { Progress } from "../base/progress.js";
import { formatTime } from "../base/wording.js";
import type { OverrideOptions } from "../testbed/input/scenario/override.js";
import { describeOutcome } from "../testbed/judge/gate/verdict.js";
import { openOut } from "../testbed/report/out-directory.js";
import { removeSweepFiles, sweepFiles, writeSweepFiles } from "../testbed/report/sweep-files.js";
import { createCollector } from "../testbed/sweep/collect.js";
import { mergeInto } from "../testbed/sweep/merge.js";
import { runsOf, shareOf } from "../testbed/sweep/plan.js";
import type { PlannedRun, Shard } from "../testbed/sweep/plan.js";
import { prepare } from "../testbed/sweep/prepare.js";
import type { Prepared, PrepareOptions } from "../testbed/sweep/prepare.js";
import { beginRun, endRun, foreignTo, removeRun, storedRuns, writePlan } from "../testbed/sweep/store.js";
import type { RunRecord } from "../testbed/sweep/store.js";
import { summarise } from "../testbed/sweep/summary.js";
import type { SweepResult } from "../testbed/sweep/sweep-result.js";
import { guarded, silent } from "./guard.js";
import { runLoaded } from "./run.js";

/** The flags of `sweep`. */
export interface SweepOptions extends Omit<PrepareOptions, "progress">, Omit<OverrideOptions, "seed"> {
  out: string;
  /** How many labs run side by side. */
  jobs?: number;
  shard?: Shard;
  /** Discard the runs that `out` holds. */
  restart?: boolean;
  progress?: Progress;
}

/** The runs that are still to do. One that never got a result is tried again. */
async function remaining(
  { plan }: Prepared,
  { out, shard, restart }: SweepOptions,
): Promise<{ todo: PlannedRun[]; total: number }> {
  const whyForeign = foreignTo(plan);
  const done = new Set<string>();
  for (const run of await storedRuns(out)) {
    if (restart) await removeRun(run.directory);
    else if (run.error !== undefined) continue;
    else if (whyForeign(run))
      throw new InputError(
        `--out ${out}: the inputs have changed since ${run.id} ran: ${whyForeign(run)}. Choose another directory, or discard its runs with --restart.`,
      );
    else done.add(run.id);
  }
  const own = shard ? shareOf(plan, shard) : runsOf(plan);
  return { todo: own.filter(({ id }) => !done.has(id)), total: own.length };
}

/** Returns what to say of it. */
async function perform(prepared: Prepared, run: PlannedRun, options: SweepOptions): Promise<string> {
  const { scenario, autoscaler, inputs } = await prepared.load(run);
  const out = await beginRun(options.out, run.id);
  let record: Omit<RunRecord, "uid"> | undefined;
  try {
    const { signal, kubernetesVersion } = options;
    const result = await runLoaded(scenario, { out, autoscaler, kubernetesVersion, signal });
    signal?.throwIfAborted();
    record = { inputs };
    return describeOutcome(result) + (result.fidelity.trusted ? "" : ", with untrusted figures");
  } catch (error) {
    if (options.signal?.aborted || error instanceof InputError) throw error;
    record = { inputs, error: messageOf(error) };
    return `failed: ${record.error}`;
  } finally {
    await endRun(out, record);
  }
}

/** Runs each variant with each seed, and sums them up. Resolves also if runs fail or a threshold is missed: look at `outcome`. */
export function runSweep(file: string, options: SweepOptions): Promise<SweepResult> {
  return guarded(async () => {
    const { out, jobs = 1, shard, progress = silent } = options;
    const prepared = await prepare(file, { ...options, progress });
    const { plan } = prepared;
    await openOut(out, ["plan.json", ...sweepFiles]);
    const { todo, total } = await remaining(prepared, options);
    await removeSweepFiles(out);
    await writePlan(out, plan);

    const seconds =
      todo.reduce((sum, { variant }) => sum + prepared.expectedSeconds(variant), 0) /
      Math.max(1, Math.min(jobs, todo.length));
    progress(
      `${plan.variants.length} variants by ${plan.seeds.length} seeds: ${total} runs${shard ? ` in shard ${shard.index}/${shard.count}` : ""}` +
        `${todo.length < total ? `, ${total - todo.length} of them done` : ""}. Expected time: about ${formatTime(Math.round(seconds))}${prepared.hasWaits ? ", and what the wait steps take" : ""}.`,
    );

    const failing = new AbortController();
    const signal = AbortSignal.any([failing.signal, ...(options.signal ? [options.signal] : [])]);
    setMaxListeners(0, signal);
    const [queue, startedMs] = [new PQueue({ concurrency: jobs }), performance.now()];
    let ended = 0;
    async function take(run: PlannedRun): Promise<void> {
      if (signal.aborted) return;
      const title = `${plan.variants[run.variant]?.label}, seed ${run.seed}`;
      progress(`starting ${title}`);
      const verdict = await perform(prepared, run, { ...options, signal });
      const left = ((performance.now() - startedMs) / 1000 / Math.max(++ended, jobs)) * (todo.length - ended);
      progress(
        `[${total - todo.length + ended}/${total}] ${title}: ${verdict}${left > 0 ? `; about ${formatTime(Math.round(left))} left` : ""}`,
      );
    }
    await Promise.all(
      todo.map((run) => queue.add(() => take(run).catch((error: unknown) => failing.abort(error)))),
    );
    if (options.signal?.aborted)
      throw new Error(
        `interrupted after ${total - todo.length + ended} of ${total} runs; the same command goes on from there`,
      );
    signal.throwIfAborted();

    const result = summarise(plan, await createCollector(out)(plan));
    await writeSweepFiles(out, result);
    return result;
  });
}

/** Joins the directories of a sweep's shards into `out`. A foreign run fails it, and a repeated one counts once. */
export function mergeSweeps(
  directories: string[],
  { out, strict }: Pick<SweepOptions, "out" | "strict">,
): Promise<SweepResult> {
  return guarded(async () => {
    await openOut(out, ["plan.json", ...sweepFiles]);
    const { plan, repeated, foreign } = await mergeInto(out, directories);
    const summed = summarise({ ...plan, strict: strict || plan.strict }, await createCollector(out)(plan));
    const result: SweepResult = {
      ...summed,
      outcome: foreign.length > 0 ? "failed" : summed.outcome,
      notes: [...summed.notes, ...foreign, ...repeated],
    };
    await writeSweepFiles(out, result);
    return result;
  });
}
