import { join } from "node:path";
import { noteOnRelease } from "../../autoscaler/releases.js";
import { messageOf } from "../../base/errors.js";
import { plainValue } from "../judge/figures/figure.js";
import { figureIn, figureNames } from "../judge/figures/figures.js";
import type { FigureSet } from "../judge/figures/figures.js";
import { roundsOf } from "../judge/figures/scope.js";
import type { Scope } from "../judge/figures/scope.js";
import { setAsideIn } from "../judge/figures/set-aside.js";
import { surveyOf } from "../judge/figures/survey.js";
import type { Sizing } from "../judge/gate/cuts.js";
import type { Trial } from "../judge/gate/exercise.js";
import { isCutToSpan } from "../judge/gate/spans.js";
import { historyOf } from "../judge/history/history.js";
import type { Change } from "../judge/result/changes.js";
import type { Result } from "../judge/result/result-schema.js";
import { trialOf } from "../judge/result/exercised.js";
import { cpuUseIn } from "../judge/result/requests.js";
import { resultOf } from "../judge/result/result.js";
import { logName, readLog } from "../record/log-file.js";
import { baselinesOf } from "./plan.js";
import type { Plan } from "./plan.js";
import { foreignTo, storedRuns } from "./store.js";
import type { StoredRun } from "./store.js";
import { variantChanges } from "./variant-changes.js";

type LoopKey = "measuresLoops" | "autoscalerDigest" | "loopParts";

/** A run that has ended: with figures, with an error, or with both. */
export interface EndedRun {
  error?: string;
  result?: Pick<
    Result,
    "outcome" | "thresholds" | "errors" | "setAside" | "unproven" | keyof Sizing | LoopKey
  > & {
    trial: Trial;
    /** Set if the run's autoscaler is no known release. */
    releaseNote?: string;
    /** The figures of the whole run, and of each scope that a relative threshold names. */
    figures: Map<Scope, FigureSet>;
    /** The same figures, before those that accumulate were cut to the common span. */
    uncut: Map<Scope, FigureSet>;
  };
}

/** The shortest and the longest time that the runs without an error measured: in all, or in a phase. */
export type Spans = Map<Scope, { shortest: number; longest: number }>;

/** A workload or a group is measured for as long as the whole run. */
export const timedBy = (scope: Scope): Scope => (scope?.startsWith("phases.") ? scope : undefined);

/** Figures come from the log, which is whole or says that it is not, and by today's definitions. */
async function read(
  { directory, error }: StoredRun,
  plan: Plan,
  spans: Spans,
  baseline?: EndedRun,
): Promise<EndedRun> {
  if (error !== undefined) return { error };
  try {
    const history = await historyOf(readLog(join(directory, logName)));
    const setAside = (baseline?.result?.setAside ?? setAsideIn(history)).map((each) => ({
      ...each,
      isExpected: each.isExpected || plan.variants.length > 1,
    }));
    const survey = surveyOf(history, setAside);
    const whole = resultOf(history, survey);
    const { outcome, thresholds, steps, errors, unproven, requests, labNames, workloads } = whole;
    const phaseNames = survey.phases.map(({ name }) => name);
    const scopes = [undefined, ...plan.thresholds.flatMap(({ scope }) => roundsOf(scope, phaseNames))];
    const uncut = new Map(scopes.map((scope) => [scope, survey.measure(scope).figures]));
    function cutAt(scope: Scope): FigureSet {
      const cut = survey.measure(scope, spans.get(timedBy(scope))?.shortest).figures;
      return {
        ...uncut.get(scope),
        ...Object.fromEntries(
          figureNames.filter(isCutToSpan).flatMap((name) => (cut[name] ? [[name, cut[name]]] : [])),
        ),
      };
    }
    const { autoscalerDefaults, versions } = history.run;
    const releaseNote = autoscalerDefaults && noteOnRelease(versions.autoscaler, true);
    const failed = steps.find((step) => step.error);
    return {
      result: {
        outcome,
        thresholds,
        errors,
        setAside,
        unproven,
        requests,
        cpuUse: cpuUseIn(history, spans.get(undefined)?.shortest),
        labNames,
        workloads,
        measuresLoops: whole.measuresLoops,
        autoscalerDigest: whole.autoscalerDigest,
        loopParts: whole.loopParts,
        trial: trialOf(whole),
        releaseNote,
        uncut,
        figures: new Map(scopes.map((scope) => [scope, cutAt(scope)])),
      },
      error: history.log.damage
        ? `${history.log.damage}. Delete its directory to repeat it.`
        : failed && `${failed.title}: ${failed.error}`,
    };
  } catch (cause) {
    return { error: messageOf(cause) };
  }
}

function spansOf(runs: EndedRun[]): Spans {
  const spans: Spans = new Map();
  for (const { result, error } of runs)
    for (const [scope, figures] of (error === undefined && result?.figures) || []) {
      const seconds = plainValue(figureIn(figures, "duration"));
      if (seconds === null) continue;
      const { shortest = seconds, longest = seconds } = spans.get(scope) ?? {};
      spans.set(scope, { shortest: Math.min(shortest, seconds), longest: Math.max(longest, seconds) });
    }
  return spans;
}

export type Collect = (plan: Plan) => Promise<{
  ended: Map<string, EndedRun>;
  spans: Spans;
  /** By variant. */
  changes: (Change[] | null)[];
}>;

/**
 * Returns a function that reads the plan's runs in `out`, each over the spans that all of them have measured. As seeds
 * are added, it reads a log again only if a span has shrunk.
 */
export function createCollector(out: string): Collect {
  const whole = new Map<string, EndedRun>();
  let cut = { key: "", runs: new Map<string, EndedRun>() };
  return async (plan) => {
    const whyForeign = foreignTo(plan);
    const baselines = baselinesOf(plan);
    const baselineOf = ({ id }: StoredRun): EndedRun | undefined => whole.get(baselines.get(id) ?? "");
    // A variant's run sets aside what its baseline did, so the baselines are read first.
    const stored = (await storedRuns(out))
      .filter((run) => !whyForeign(run))
      .sort((a, b) => Number(baselines.has(a.id)) - Number(baselines.has(b.id)));
    for (const run of stored)
      if (!whole.has(run.id)) whole.set(run.id, await read(run, plan, new Map(), baselineOf(run)));
    const spans = spansOf(stored.map(({ id }) => whole.get(id) ?? {}));
    const key = JSON.stringify([...spans].map(([scope, { shortest }]) => [scope, shortest]));
    if (key !== cut.key) cut = { key, runs: new Map() };
    for (const run of stored) {
      const first = whole.get(run.id);
      const own =
        first?.error === undefined
          ? (cut.runs.get(run.id) ?? (await read(run, plan, spans, baselineOf(run))))
          : first;
      cut.runs.set(run.id, own);
    }
    const readable = stored.filter(({ id }) => whole.get(id)?.result);
    return { ended: cut.runs, spans, changes: await variantChanges(plan, readable) };
  };
}
