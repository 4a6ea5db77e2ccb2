import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import { digestOf } from "../base/digest.js";
import { parseDuration } from "../base/duration.js";
import { InputError, messageOf } from "../base/errors.js";
import type { Progress } from "../base/progress.js";
import { formatMoney, formatPercent, plural } from "../base/wording.js";
import type { Fields } from "../base/yaml.js";
import type { Advice } from "../testbed/advice/advice.js";
import { conclude, withoutChanges } from "../testbed/advice/conclusion.js";
import type { Knowledge } from "../testbed/advice/conclusion.js";
import { evidenceOf, readSampledRun } from "../testbed/advice/evidence/evidence.js";
import type { Evidence } from "../testbed/advice/evidence/evidence.js";
import { floorOf } from "../testbed/advice/evidence/floor.js";
import { handoverFiles, handoverNotes } from "../testbed/advice/handover.js";
import { allowedKinds } from "../testbed/advice/proposals/kinds.js";
import type { Kind } from "../testbed/advice/proposals/kinds.js";
import { proposalsFor } from "../testbed/advice/proposals/proposals.js";
import { whyNoBaseline } from "../testbed/advice/search/assess.js";
import { confirm, reserveFor } from "../testbed/advice/search/confirm.js";
import { Findings } from "../testbed/advice/search/findings.js";
import { createLabs } from "../testbed/advice/search/labs.js";
import { discardRounds, Rounds } from "../testbed/advice/search/rounds.js";
import type { Sweeper } from "../testbed/advice/search/rounds.js";
import { rankedByPromise, Search } from "../testbed/advice/search/search.js";
import { journalIn, Timekeeper } from "../testbed/advice/search/timekeeper.js";
import { trialsOf } from "../testbed/advice/search/trials.js";
import { overridesOf, withOverrides } from "../testbed/input/scenario/override.js";
import { readScenarioDocument, resolveScenario } from "../testbed/input/scenario/scenario.js";
import type { Scenario } from "../testbed/input/scenario/scenario.js";
import { directoryOf } from "../testbed/input/scenario/schema.js";
import { removeAdviceFiles, withAdviceOut, writeAdviceFiles } from "../testbed/report/advice-files.js";
import { labInput } from "../testbed/run/target/lab-target.js";
import { runDirectory } from "../testbed/sweep/store.js";
import { guarded, silent } from "./guard.js";
import { sweepWithin } from "./sweep.js";
import type { SweepOptions } from "./sweep.js";

/** The flags of `advise`. */
export interface AdviseOptions extends Pick<
  SweepOptions,
  "out" | "jobs" | "set" | "kubernetesVersion" | "restart" | "progress" | "signal"
> {
  /** The real time that this call may take, such as "90m". Default: "8h". */
  budget?: string;
  /** The kinds of change that may be tried. Default: ["default"]. */
  allow?: string[];
  /** A binary, a version or "auto". */
  autoscaler?: string;
  /** Run only the baseline, and list what would be tried. */
  dryRun?: boolean;
  /** Start no lab: write the first round that is unfinished, and stop. */
  nextRound?: boolean;
}

/** Ends a search early, with a message that says how to go on. */
class Stop extends Error {}

function budgetMsOf(text = "8h"): number {
  const ms = parseDuration(text) ?? 0;
  if (ms > 0 && ms <= 500 * 3600_000) return ms;
  throw new InputError(`--budget ${text}: write a time of up to 500h with its unit, such as 90m or 8h.`);
}

async function load(
  file: string,
  options: AdviseOptions,
  progress: Progress,
): Promise<{ document: Fields; scenario: Scenario }> {
  const written = withOverrides(await readScenarioDocument(file), overridesOf({ set: options.set }));
  const scenario = await resolveScenario(written, file);
  const { sweep, ...document } = written as Fields;
  if (!scenario.autoscalerFlags)
    throw new InputError(`${file}: advice needs an autoscaler; remove "autoscaler: false".`);
  if (document.excerpt)
    throw new InputError(
      `${file}: excerpt: advice makes excerpts of its own; remove it, or shorten the steps.`,
    );
  if (sweep)
    progress(`warning: ${file}: its sweep is not used, so today's set-up is the scenario without it`);
  for (const warning of scenario.warnings) progress(`warning: ${warning}`);
  return { document: { ...document, name: scenario.name }, scenario };
}

function sweeperFor(options: AdviseOptions, progress: Progress, deadline: AbortSignal): Sweeper {
  const { jobs, kubernetesVersion, autoscaler, nextRound } = options;
  const signal = AbortSignal.any([deadline, ...(options.signal ? [options.signal] : [])]);
  // The scenario's warnings have been given once.
  const quiet: Progress = (text) => (text.startsWith("warning:") ? undefined : progress(`  ${text}`));
  return async (file, out, earlier) => {
    function onWork(): void {
      if (nextRound)
        throw new Stop(
          `The next round is the sweep ${file}. Run it anywhere, merge it into ${out}, and give this command again.`,
        );
    }
    try {
      const own = {
        out,
        jobs,
        kubernetesVersion,
        autoscaler: autoscaler === undefined ? undefined : [autoscaler],
        signal,
        progress: quiet,
      };
      // A run that always fails would otherwise make its round the next one for ever.
      return await sweepWithin({ earlier, keepsFailed: nextRound, onWork, announce: silent }, file, own);
    } catch (error) {
      if (error instanceof Error && error.cause instanceof Stop) throw error.cause;
      if (!signal.aborted) throw error;
      throw new Stop(
        `${deadline.aborted ? "The budget ran out" : "The search was interrupted"}. The same command goes on from there.`,
      );
    }
  };
}

/** Runs the search and its confirmation, and keeps `knowledge` up to date meanwhile. */
async function search(
  knowledge: Knowledge,
  { allowed, rounds, endsAtMs }: { allowed: Set<Kind>; rounds: Rounds; endsAtMs: number },
  options: AdviseOptions,
): Promise<void> {
  const { evidence, trials, findings, confirmation } = knowledge;
  const { out, budget, dryRun, progress = silent } = options;
  const all = proposalsFor(evidence, allowed);
  const proposals = all.filter(({ kind }) => allowed.has(kind));
  for (const each of rankedByPromise(all))
    findings.rejected.set(
      each,
      allowed.has(each.kind)
        ? { reason: "It would be tried.", isOpen: true }
        : { reason: `It is tried only with --allow ${each.kind}.` },
    );
  const { costPerHour, floorPerHour, result } = evidence;
  progress(
    `Today's set-up costs ${formatMoney(costPerHour, "cost" in result.guessed)} an hour, and perfect packing ${formatPercent(1 - floorPerHour / costPerHour || 0)} less. The evidence supports ${plural(proposals.length, "change")}.`,
  );
  if (dryRun) throw new Stop(`This was a dry run, which would try ${plural(proposals.length, "change")}.`);
  if (proposals.length === 0) return;
  // A load of Jobs or of bare pods alone has nothing that a surge could raise.
  await resolveScenario(trials.stress.document, evidence.scenario.file).catch((cause: unknown) => {
    throw new Stop(
      `No change could be confirmed, as no surge can be added to this load: ${messageOf(cause).replace(/^.*?excerpt\S* /, "")}`,
    );
  });
  await removeAdviceFiles(out);

  const key = digestOf([budget, proposals.map(({ id }) => id), trials.load.document]);
  // A lab takes about this many seconds to start.
  const timekeeper = await Timekeeper.open(out, key, endsAtMs, (result.clock?.realSeconds ?? 0) + 10);
  const labs = createLabs({
    evidence,
    trials,
    allowsSpot: allowed.has("spot"),
    rounds,
    timekeeper,
    findings,
    progress,
  });
  const searching = new Search({ proposals, labs, findings }, (changes) => reserveFor(trials, changes));
  await confirm(await searching.run(), searching, confirmation);
}

async function baselineOf(
  document: Fields,
  scenario: Scenario,
  rounds: Rounds,
  progress: Progress,
): Promise<Evidence> {
  const input = await labInput(scenario, silent);
  const [doubt] = [
    ...scenario.doubts,
    ...scenario.differences
      .filter(({ check }) => check !== "balancing")
      .map(({ note }) => `The model differs from its dump: ${note}.`),
  ];
  if (doubt) throw new Stop(`No run of this scenario would be trusted. ${doubt}`);
  progress("round 1, baseline: one run of today's set-up");
  const { sweep, directory } = await rounds.perform("baseline", { document }, {}, [1]);
  const problem = whyNoBaseline(sweep);
  if (problem) throw new Stop(problem);
  return evidenceOf(await readSampledRun(runDirectory(directory, sweep.runs[0]?.id ?? "")), scenario, input);
}

/** Searches for a cheaper set-up, in labs alone. Resolves also if it finds none or is interrupted: look at `outcome`. */
export function advise(file: string, options: AdviseOptions): Promise<Advice> {
  return guarded(async () => {
    const { out, progress = silent } = options;
    const [budgetMs, allowed] = [budgetMsOf(options.budget), allowedKinds(options.allow)];
    const [endsAtMs, deadline] = [performance.now() + budgetMs, AbortSignal.timeout(Math.ceil(budgetMs))];
    const { document, scenario } = await load(file, options, progress);
    const rounds = new Rounds(
      out,
      resolve(directoryOf(document, file)),
      sweeperFor(options, progress, deadline),
      progress,
    );
    return withAdviceOut(out, async () => {
      if (options.restart) await discardRounds(out).then(() => rm(journalIn(out), { force: true }));
      let knowledge: Knowledge | undefined;
      let stop: string | undefined;
      try {
        const evidence = await baselineOf(document, scenario, rounds, progress);
        const findings = new Findings();
        knowledge = { evidence, trials: trialsOf(document, evidence), findings, confirmation: {} };
        await search(knowledge, { allowed, rounds, endsAtMs }, options);
      } catch (error) {
        if (!(error instanceof Stop)) throw error;
        stop = error.message;
      }
      const { directory } = knowledge?.confirmation.load?.assessment ?? {};
      const winner =
        directory === undefined ? undefined : await readSampledRun(directory).catch(() => undefined);
      const concluded = knowledge
        ? conclude({ ...knowledge, stop, floorAfter: winner && floorOf(winner.history, winner.samples) })
        : withoutChanges({ outcome: "inconclusive", reason: stop });
      const handovers =
        concluded.outcome === "found" ? concluded.changes.map(({ handover }) => handover) : [];
      const handed = knowledge ? handoverFiles(handovers, knowledge.evidence) : {};
      const advice: Advice = {
        version: 1,
        name: scenario.name,
        ...concluded,
        notes: [
          ...concluded.notes,
          ...(knowledge && handovers.length > 0
            ? handoverNotes(handovers, knowledge.evidence, document)
            : []),
        ],
        files: Object.keys(handed),
        rounds: rounds.records,
        runs: rounds.runs.size,
      };
      if (!options.dryRun) await writeAdviceFiles(out, advice, handed);
      return advice;
    });
  });
}
