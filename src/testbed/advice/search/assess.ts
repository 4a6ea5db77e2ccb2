import { join } from "node:path";
import { plainValue } from "../../judge/figures/figure.js";
import { figureIn, figureNames } from "../../judge/figures/figures.js";
import { surveyOf } from "../../judge/figures/survey.js";
import { historyOf } from "../../judge/history/history.js";
import { resultIn } from "../../judge/result/stored-result.js";
import { logName, readLog } from "../../record/log-file.js";
import { runDirectory } from "../../sweep/store.js";
import type { SweepResult, SweepRun, SweepThreshold } from "../../sweep/sweep-result.js";
import type { Evidence } from "../evidence/evidence.js";
import { farPast } from "./assessment.js";
import type { Assessment, Objection } from "./assessment.js";
import { brokenLimits, isGoal, judgeStress, judgeUnseen, moreSpot, slowerPods } from "./limits.js";
import type { Pairs, Unseen } from "./limits.js";
import type { Trial, Trials } from "./trials.js";

export interface Judging {
  evidence: Pick<Evidence, "scenario" | "spotGroups">;
  trials: Pick<Trials, "unseenSeconds" | "nodeSeconds">;
  allowsSpot: boolean;
}

async function unseenOf(directory: string, seconds: number): Promise<Unseen> {
  const history = await historyOf(readLog(join(directory, logName)));
  const { figures } = surveyOf(history).measureSince(history.now - seconds);
  const [costPerHour, waitPerNewPod] = [figureIn(figures, "costPerHour"), figureIn(figures, "waitPerNewPod")];
  return { costPerHour: plainValue(costPerHour), waitPerNewPod: plainValue(waitPerNewPod) };
}

/** A doubt on any of these leaves a run without evidence. The runs of a stress differ in length, which only cost would mind. */
export const lacksEvidence = ({ untrusted, outcome }: SweepRun): boolean =>
  outcome === "failed" ||
  untrusted.some((name) => /^(cost|waitPerNewPod|podsNeverBound|unavailablePodSeconds)$/.test(name));

/** Returns why the runs of a variant, or today's beside them, show nothing. */
function whyUnknown(
  { runs, variants }: SweepResult,
  variant: number,
  trial: Pick<Trial, "name">,
): string | undefined {
  const failed = runs.find((run) => [0, variant].includes(run.variant) && run.outcome === "failed");
  if (failed)
    return `could not be tried, as a run ${failed.variant === 0 ? "of today's set-up " : ""}failed: ${failed.error?.split("\n")[0]}`;
  const judged = [
    "podsNeverBound",
    "podWaitMax",
    ...(trial.name === "stress" ? [] : ["costPerHour" as const]),
  ] as const;
  const [doubt] = [variant, 0].flatMap((side) =>
    judged.flatMap((name) => variants[side]?.figures[name]?.doubts ?? []),
  );
  return doubt && `has untrusted figures. ${doubt.replace(/\.$/, "")}`;
}

/** Under stress only the bounds without a sign hold, and pods that wait for a node are bound to leave some CPU unserved. */
const holdsUnderStress = ({ isInside, figure, title }: SweepThreshold): boolean =>
  isInside === undefined && (figure !== undefined || !title.includes("unservedCpuSeconds"));

/** Two seeds cannot tell luck from harm, and only the whole load gets more. Until then, a measured harm counts if it is far past its limit. */
function forFewSeeds(objection: Objection): Objection[] {
  const { mayBeLuck, excess } = objection;
  if (excess >= farPast) return [{ ...objection, mayBeLuck: false }];
  const isMeasured = excess > 1;
  return mayBeLuck && isMeasured ? [] : [objection];
}

/** Judges one variant of a round, whose sweep is in `out`. */
export async function assess(
  sweep: SweepResult,
  variant: number,
  out: string,
  trial: Trial,
  judging: Judging,
): Promise<Assessment> {
  const { evidence, trials, allowsSpot } = judging;
  const { figures, requestCuts = [] } = sweep.variants[variant] ?? {};
  const { mean = 0, baseline = 0 } = figures?.costPerHour?.difference ?? {};
  const thresholdsOf = (side: number): SweepThreshold[] =>
    sweep.thresholds.filter((each) => each.variant === side);
  const directoryOf = (side: number, seed: number): string =>
    runDirectory(out, sweep.runs.find((run) => run.variant === side && run.seed === seed)?.id ?? "");
  const assessment: Assessment = {
    seeds: sweep.seeds.length,
    saving: -mean / baseline || 0,
    objections: [],
    differences: Object.fromEntries(figureNames.map((name) => [name, figures?.[name]?.difference ?? null])),
    thresholds: thresholdsOf(variant),
    directory: directoryOf(variant, sweep.seeds[0] ?? 0),
  };
  const unknown = whyUnknown(sweep, variant, trial);
  if (unknown) return { ...assessment, objections: [{ text: unknown, excess: 1, isUnknown: true }] };

  async function pairsOf<Value>(read: (directory: string) => Promise<Value>): Promise<Pairs<Value>> {
    const pairs: Pairs<Value> = [];
    for (const seed of sweep.seeds)
      pairs.push([await read(directoryOf(0, seed)), await read(directoryOf(variant, seed))]);
    return pairs;
  }
  const results = await pairsOf((directory) => resultIn(join(directory, "result.json")));
  if (trial.name === "stress") {
    const { waits, objections } = judgeStress(results, trials);
    const starved = requestCuts
      .filter(({ kind }) => kind === "smaller-requests")
      .map(({ workload }): Objection => ({ text: `leaves ${workload} with too small requests`, excess: 1 }));
    const broken = [
      ...starved,
      ...brokenLimits(thresholdsOf(variant).filter(holdsUnderStress), thresholdsOf(0)),
    ];
    const stressed = broken.map((each) => ({ ...each, text: `${each.text}, under a surge and a stock-out` }));
    return {
      ...assessment,
      stress: waits,
      objections: [...objections, ...stressed],
    };
  }

  const { thresholds, relativeThresholds } = evidence.scenario;
  const own = [...thresholds, ...relativeThresholds];
  const unseen =
    trial.name === "load" && trials.unseenSeconds > 0
      ? judgeUnseen(await pairsOf((directory) => unseenOf(directory, trials.unseenSeconds)), own)
      : undefined;
  const objections = [
    ...brokenLimits(thresholdsOf(variant), thresholdsOf(0)),
    ...slowerPods(results, own),
    ...(allowsSpot ? [] : moreSpot(results, evidence.spotGroups)),
    ...(unseen?.objections ?? []),
  ];
  return {
    ...assessment,
    unseenSaving: unseen?.saving,
    objections: trial.name === "load" ? objections : objections.flatMap(forFewSeeds),
  };
}

/** Returns why a search cannot start from this run of today's set-up, if it cannot. */
export function whyNoBaseline(sweep: SweepResult): string | undefined {
  const unknown = whyUnknown(sweep, 0, { name: "load" });
  if (unknown) return `Today's set-up ${unknown.replace(" of today's set-up", "")}.`;
  const missed = sweep.thresholds.find((each) => !isGoal(each) && each.verdict === "missed");
  return (
    missed &&
    `Today's set-up already misses the threshold "${missed.label}", so that can be no limit for a change. Mend the model, or loosen the threshold.`
  );
}
