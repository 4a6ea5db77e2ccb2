import { labNamesOf, withDumpNames } from "../explain/dump-names.js";
import { explainRemainingNodes } from "../explain/explain.js";
import { wholeNote } from "../figures/doubt.js";
import { isSeen, plainValue } from "../figures/figure.js";
import { figureIn, figureNames } from "../figures/figures.js";
import type { FigureName, FigureSet } from "../figures/figures.js";
import { roundsOf } from "../figures/scope.js";
import type { Part, Scope } from "../figures/scope.js";
import { surveyOf } from "../figures/survey.js";
import type { Measured } from "../figures/survey.js";
import { judgeBounds } from "../gate/bounds.js";
import { unexpectedlySetAside } from "../gate/service.js";
import { describeOutcome } from "../gate/verdict.js";
import { History } from "../history/history.js";
import type { Tally } from "../history/tally.js";
import { appliedSchema } from "../../record/applied.js";
import { checkOf } from "./check.js";
import { exercisedIn, flagsAtDefaultIn } from "./exercised.js";
import { stuckNodesOf, waitingPodsOf } from "./leftovers.js";
import { loopsOf } from "./loops.js";
import { narrate } from "./narrative.js";
import { outagesOf } from "./outages.js";
import { describeTrouble, doubtsOf } from "./outcome.js";
import { cpuUseIn, requestsIn } from "./requests.js";
import type { Result, Threshold } from "./result-schema.js";
import { spendingOf } from "./spending.js";
import { plainValues, storeFigures } from "./stored-figures.js";
import { faultsOf, timelineOf } from "./timeline.js";

function stepsOf({ steps, now, log: { damage } }: History): Result["steps"] {
  const list: Result["steps"] = steps.map(({ title, at, endedAt = now, error }) => ({
    title,
    at,
    seconds: endedAt - at,
    error,
  }));
  if (!damage) return list;
  const last = list.pop() ?? { title: "start", at: 0, seconds: 0 };
  return [...list, { ...last, error: last.error ?? damage }];
}

function fidelityOf({ doubts }: Measured): Result["fidelity"] {
  const figures = figureNames.filter((name) => doubts.some((doubt) => doubt.figures.includes(name)));
  const chief = doubts.find((doubt) => doubt.figures.length > 0) ?? doubts[0];
  return {
    trusted: figures.length === 0,
    notes: doubts.map(wholeNote),
    figures,
    chief: chief && { note: chief.note, advice: chief.advice },
  };
}

function outcomeOf({
  steps,
  strict,
  ...judged
}: Pick<Result, "steps" | "strict" | "thresholds" | "unproven">): Result["outcome"] {
  if (steps.some(({ error }) => error)) return "failed";
  if (judged.thresholds.some(({ met }) => !met)) return "missed";
  return strict && describeOutcome({ outcome: "passed", ...judged }) === "inconclusive"
    ? "inconclusive"
    : "passed";
}

/** The whole of result.json, from the log alone. */
export function resultOf(history: History, survey = surveyOf(history)): Result {
  const { run, cluster } = history;
  const whole = survey.measure(undefined);
  const sets = new Map<Scope, FigureSet>([[undefined, whole.figures]]);
  function figuresAt(scope: Scope): FigureSet {
    const figures = sets.get(scope) ?? survey.measure(scope).figures;
    sets.set(scope, figures);
    return figures;
  }
  const phaseNames = survey.phases.map(({ name }) => name);
  for (const name of phaseNames) figuresAt(`phases.${name}`);
  const byName = (part: Part, tallies: Map<string, Tally>): Result["groups"] =>
    Object.fromEntries([...tallies.keys()].map((name) => [name, plainValues(figuresAt(`${part}.${name}`))]));
  const parts = {
    workloads: byName("workloads", cluster.byWorkload),
    groups: byName("groups", cluster.byGroup),
    zones: byName("zones", cluster.byZone),
  };

  const thresholds = run.thresholds.flatMap(({ scope: written, ...threshold }) =>
    roundsOf(written, phaseNames).map((scope): Threshold => {
      const name = threshold.figure as FigureName;
      const figure = figureIn(figuresAt(scope), name);
      return {
        scope,
        ...threshold,
        figure: name,
        value: plainValue(figure),
        ...judgeBounds(figure, threshold),
      };
    }),
  );
  const steps = stepsOf(history);
  const { strict = false } = run;
  const { setAside } = survey;
  const unproven = unexpectedlySetAside(setAside, thresholds);
  const { observed, sentences } = checkOf(history, figureIn(whole.figures, "nodeHoursError"), setAside);
  const remaining = explainRemainingNodes(history);
  const result: Result = {
    version: 1,
    name: run.name,
    startedAt: run.startedAt,
    outcome: outcomeOf({ steps, strict, thresholds, unproven }),
    strict,
    summary: [],
    variant: run.variant,
    seed: run.seed,
    speed: run.speed,
    clock: {
      kind: run.clock ?? (run.speed > 1 ? "scaled" : "real"),
      speedLimit: run.speedLimit,
      realSeconds: history.log.end?.realSeconds,
      loopsLeftOut: history.metrics.loopsLeftOut.value || undefined,
    },
    versions: run.versions,
    autoscalerDigest: run.autoscalerDigest,
    autoscalerFlags: run.autoscalerFlags,
    flagsAtDefault: flagsAtDefaultIn(history),
    settings: run.settings,
    steps,
    ...storeFigures(sets, survey.phases),
    ...parts,
    requests: requestsIn(history),
    cpuUse: cpuUseIn(history),
    measuresLoops: run.measuresLoops,
    ...loopsOf(history, isSeen(figureIn(whole.figures, "loopMean"))),
    fidelity: fidelityOf(whole),
    thresholds,
    unproven,
    exercised: exercisedIn(history),
    setAside,
    observed,
    spending: spendingOf(history, plainValue(figureIn(whole.figures, "cost")), remaining),
    stuck: stuckNodesOf(history, remaining),
    labNames: {},
    waiting: waitingPodsOf(history),
    outages: outagesOf(history),
    errors: history.troubles.unaskedErrors,
    faults: faultsOf(history),
    decisions: history.decisions.list(),
    timeline: timelineOf(history),
  };
  const doubts = doubtsOf(result);
  const summary = [...sentences, ...narrate(result, history), ...describeTrouble(result)];
  return {
    ...withDumpNames(history, { ...result, summary: doubts ? [...summary, doubts.note] : summary }),
    // The schema gives the keys the order that they have when the log is read again.
    applied: appliedSchema.optional().parse(run.applied),
    labNames: Object.fromEntries(labNamesOf(history)),
  };
}
