import { setMaxListeners } from "node:events";
import PQueue from "p-queue";
import { InputError, messageOf } from "../base/errors.js";
import type { Progress } from "../base/progress.js";
import { reportingOn } from "../base/progress.js";
import { formatTime, plural } from "../base/wording.js";
import type { OverrideOptions } from "../testbed/input/scenario/override.js";
import { describeOutcome } from "../testbed/judge/gate/verdict.js";
import { openOut } from "../testbed/report/out-directory.js";
import { removeSweepFiles, sweepFiles, writeSweepFiles } from "../testbed/report/sweep-files.js";
import { withClaim } from "../testbed/sweep/claim.js";
import { createCollector } from "../testbed/sweep/collect.js";
import { commonPlan, mergeInto } from "../testbed/sweep/merge.js";
import { Pace } from "../testbed/sweep/pace.js";
import { grownTo, runsOf, shareOf } from "../testbed/sweep/plan.js";
import type { Plan, PlannedRun } from "../testbed/sweep/plan.js";
import { prepare } from "../testbed/sweep/prepare.js";
import type { Prepared, PrepareOptions } from "../testbed/sweep/prepare.js";
import { borrowRuns, discardRuns, finishedRuns } from "../testbed/sweep/resume.js";
import { beginRun, endRun, writePlan } from "../testbed/sweep/store.js";
import { summarise } from "../testbed/sweep/summary.js";
import type { SweepResult, SweepThreshold } from "../testbed/sweep/sweep-result.js";
import { WorkMeter } from "../testbed/sweep/work-meter.js";
import { guarded, silent } from "./guard.js";
import { runLoaded } from "./run.js";

/** The flags of `sweep`. */
export interface SweepOptions extends Omit<PrepareOptions, "progress">, Omit<OverrideOptions, "seed"> {
  out: string;
  /** How many labs run side by side. Default: as many as the machine has room for, while runs leave it mostly idle. */
  jobs?: number;
  /** Discard the runs that `out` holds. */
  restart?: boolean;
  progress?: Progress;
}

/** A series of sweeps, such as the rounds of a search. */
interface Series {
  /** The directories from which a sweep may take its runs. */
  earlier: string[];
  /** A run that has failed is not tried again. */
  keepsFailed?: boolean;
  /** Is told before any lab starts, and may throw. */
  onWork?: () => void;
  /** Takes the lines on what a sweep is about to do. */
  announce: Progress;
}

/** Performs one run, and returns how it ended, in a few words, and how busy it was. A crowded run stays unfinished. */
async function perform(
  prepared: Prepared,
  run: PlannedRun,
  isCrowded: (workShare: number) => boolean,
  options: SweepOptions,
): Promise<{ verdict?: string; workShare?: number }> {
  const { scenario, autoscaler, inputs } = await prepared.load(run);
  const out = await beginRun(options.out, run.id);

  try {
    const { signal, kubernetesVersion, profile } = options;
    const meter = new WorkMeter();
    const variant = prepared.plan.variants[run.variant]?.label;
    const result = await runLoaded(scenario, {
      out,
      variant,
      autoscaler,
      kubernetesVersion,
      profile,
      signal,
      strict: prepared.plan.strict,
      meter,
    });
    signal?.throwIfAborted();
    const error = result.steps.findLast((step) => step.error)?.error?.split("\n")[0];
    // A run of under a minute may have been all work, but one that failed so soon shows nothing.
    const workShare = meter.share ?? (error ? 0 : 1);
    if (isCrowded(workShare)) return { workShare };
    await endRun(out, { inputs });
    if (error) return { verdict: `failed: ${error}` };
    const verdict = describeOutcome(result) + (result.fidelity.trusted ? "" : ", with untrusted figures");
    return { verdict, workShare };
  } catch (error) {
    if (options.signal?.aborted || error instanceof InputError) throw error;
    await endRun(out, { inputs, error: messageOf(error) });
    return { verdict: `failed: ${messageOf(error)}` };
  }
}

/** `total` counts the runs that were done before, too. */
async function performAll(
  prepared: Prepared,
  pace: Pace,
  todo: PlannedRun[],
  total: number,
  options: SweepOptions & Pick<Series, "announce">,
): Promise<void> {
  const { progress = silent, announce } = options;
  const failing = new AbortController();
  const signal = AbortSignal.any([failing.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);
  const queue = new PQueue({ concurrency: pace.jobs });
  const open = new Map<PlannedRun, number | undefined>(todo.map((run) => [run, undefined]));
  const done = (): number => total - open.size;
  const secondsSince = (ms: number | undefined): number =>
    ms === undefined ? 0 : (performance.now() - ms) / 1000;
  async function take(run: PlannedRun): Promise<void> {
    if (signal.aborted) return;
    const title = `${prepared.plan.variants[run.variant]?.label}, seed ${run.seed}`;
    announce(`starting ${title}`);
    open.set(run, performance.now());
    const labs = Math.min(pace.jobs, open.size);
    const { verdict, workShare } = await reportingOn(
      perform(prepared, run, (share) => pace.wasCrowded(labs, share), { ...options, signal }),
      title,
      progress,
    );
    // A run that failed says nothing of how long the others take.
    if (workShare !== undefined)
      pace.add({ variant: run.variant, seconds: secondsSince(open.get(run)), labs }, workShare);
    if (verdict === undefined) {
      // A free place would otherwise start it at once, beside the others.
      followPace();
      progress(`${title} was too busy to share the machine, and will run again alone`);
      open.set(run, undefined);
      return add(run);
    }
    open.delete(run);
    const left = pace.secondsLeft(
      [...open].map(([{ variant }, ms]) => ({ variant, spentSeconds: secondsSince(ms) })),
    );
    progress(
      `[${done()}/${total}] ${title}: ${verdict}${left > 0 ? `; about ${formatTime(Math.round(left))} left` : ""}`,
    );
  }
  function add(run: PlannedRun): void {
    void queue.add(async () => {
      await take(run).catch((error: unknown) => failing.abort(error));
      followPace();
    });
  }
  function followPace(): void {
    if (pace.jobs !== queue.concurrency && queue.size > 0)
      announce(`going on with ${plural(pace.jobs, "lab")} at a time`);
    queue.concurrency = pace.jobs;
  }
  todo.forEach(add);
  await queue.onIdle();
  if (options.signal?.aborted)
    throw new Error(`interrupted after ${done()} of ${total} runs; the same command goes on from there`);
  signal.throwIfAborted();
}

function describeWork(
  prepared: Prepared,
  pace: Pace,
  plan: Plan,
  todo: PlannedRun[],
  total: number,
  { shard }: SweepOptions,
): string {
  const most = prepared.plan.seeds.length;
  const seconds = pace.secondsLeft(todo);
  return (
    `${plural(plan.variants.length, "variant")} by ${plural(plan.seeds.length, "seed")}: ${plural(total, "run")}${shard ? ` in shard ${shard.index}/${shard.count}` : ""}` +
    `${todo.length < total ? `, ${total - todo.length} of them done` : ""}. Expected time: about ${formatTime(Math.round(seconds))}${prepared.hasWaits ? ", and what the wait steps take" : ""}; a busy cluster takes longer.${plan.seeds.length < most ? ` Up to ${most} seeds may be needed.` : ""}`
  );
}

/** Returns a threshold that more seeds can decide, of a variant that has not missed another. */
function undecidedIn({ thresholds }: SweepResult): SweepThreshold | undefined {
  const missed = new Set(
    thresholds.filter(({ verdict }) => verdict === "missed").map(({ variant }) => variant),
  );
  return thresholds.find(({ variant, seedsNeeded }) => seedsNeeded && !missed.has(variant));
}

const idsOf = (runs: PlannedRun[]): string[] => runs.map(({ id }) => id);

/** Runs each variant with each seed, and sums them up. Resolves also if runs fail or a threshold is not met: look at `outcome`. */
export const runSweep = (file: string, options: SweepOptions): Promise<SweepResult> =>
  sweepWithin({ earlier: [], announce: options.progress ?? silent }, file, options);

export function sweepWithin(
  { earlier, keepsFailed, onWork, announce }: Series,
  file: string,
  options: SweepOptions,
): Promise<SweepResult> {
  return guarded(async () => {
    const { out, shard, restart, progress = silent } = options;
    const prepared = await prepare(file, { ...options, progress });
    const full = prepared.plan;
    const collect = createCollector(out);
    const pace = new Pace({ ...prepared, jobs: options.jobs });
    if (shard && full.growth)
      throw new InputError(
        `--shard: ${file} adds seeds as results come in, which one shard cannot see. Give it a fixed number, as in --set sweep.seeds=${full.growth.max}.`,
      );
    const ownRuns = (plan: Plan): PlannedRun[] => (shard ? shareOf(plan, shard) : runsOf(plan));
    const runs = idsOf(ownRuns(full));
    await openOut(out, ["plan.json", ...sweepFiles]);
    return withClaim(out, { plan: full, runs }, async () => {
      if (restart) await discardRuns(out, shard && runs);
      const done = restart
        ? new Set<string>()
        : await finishedRuns(out, full, { share: shard && runs, keepsFailed });
      const lacking = ownRuns(full).filter(({ id }) => !done.has(id));
      for (const id of await borrowRuns(out, full, lacking, earlier)) done.add(id);
      await removeSweepFiles(out);
      const firstOpen = runsOf(full).find(({ id }) => !done.has(id));
      const reached = firstOpen ? firstOpen.seed - 1 : full.seeds.length;
      let plan = full.growth ? grownTo(full, Math.max(full.growth.min, reached)) : full;
      for (;;) {
        await writePlan(out, plan);
        const own = ownRuns(plan);
        const todo = own.filter(({ id }) => !done.has(id));
        if (todo.length > 0) onWork?.();
        if (plan.seeds.length > 0) announce(describeWork(prepared, pace, plan, todo, own.length, options));
        await performAll(prepared, pace, todo, own.length, { ...options, announce });
        for (const { id } of todo) done.add(id);
        const result = summarise(plan, await collect(plan));
        const open = undecidedIn(result);
        if (!open || result.outcome === "failed" || plan.seeds.length >= full.seeds.length) {
          await writeSweepFiles(out, result);
          return result;
        }
        progress(`adding a seed, for ${open.title}: ${open.detail}`);
        plan = grownTo(plan, plan.seeds.length + 1);
      }
    });
  });
}

/** Joins the directories of a sweep's shards into `out`. A foreign run fails the sweep, and a repeated run counts once. */
export function mergeSweeps(
  directories: string[],
  { out, strict = true }: Pick<SweepOptions, "out" | "strict">,
): Promise<SweepResult> {
  return guarded(async () => {
    const plan = await commonPlan(directories);
    await openOut(out, ["plan.json", ...sweepFiles]);
    return withClaim(out, { plan, runs: idsOf(runsOf(plan)) }, async () => {
      const { repeated, foreign } = await mergeInto(out, directories, plan);
      const summed = summarise({ ...plan, strict }, await createCollector(out)(plan));
      const result: SweepResult = {
        ...summed,
        ...(foreign.length > 0 && { outcome: "failed", choice: null }),
        notes: [...summed.notes, ...foreign, ...repeated],
      };
      await writeSweepFiles(out, result);
      return result;
    });
  });
}
