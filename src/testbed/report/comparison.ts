import { readFlags } from "../../autoscaler/flags.js";
import { formatTime } from "../../base/wording.js";
import { doubted, plainValue, unseen } from "../judge/figures/figure.js";
import { figureNames, figureTable } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { roundsOf } from "../judge/figures/scope.js";
import type { Scope } from "../judge/figures/scope.js";
import { unexercised } from "../judge/gate/exercise.js";
import { unevenLoopsDoubt } from "../judge/gate/loop-counts.js";
import { pairUp } from "../judge/gate/pairing.js";
import type { Pair } from "../judge/gate/pairing.js";
import { judgeSingles } from "../judge/gate/relative.js";
import type { RelativeThreshold } from "../judge/gate/relative.js";
import { describeSetAside, judgeService, leavesOutSetAside } from "../judge/gate/service.js";
import { dependsOnLength, differInLength } from "../judge/gate/spans.js";
import type { Unproven, Verdict } from "../judge/gate/verdict.js";
import { trialOf } from "../judge/result/exercised.js";
import { speedOf } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { figuresIn } from "../judge/result/stored-figures.js";

/** Returns a function that gives one figure of both runs. What adds up over time is in doubt if they measured for different times. */
export function pairsOf(first: Result, second: Result): (name: FigureName, scope?: Scope) => Pair {
  const [inFirst, inSecond] = [figuresIn(first), figuresIn(second)];
  const onlyInSecond = second.setAside.filter(
    ({ workload, pods }) => pods > (first.setAside.find((each) => each.workload === workload)?.pods ?? 0),
  );
  const isOneProfiled =
    [first, second].filter((each) => readFlags(each.autoscalerFlags).isOn("profiling")).length === 1;
  return (name, scope) => {
    const spanScope = scope?.startsWith("phases.") ? scope : undefined;
    const [a = 0, b = 0] = [inFirst, inSecond].map((at) => plainValue(at("duration", spanScope)) ?? 0);
    const isUneven = dependsOnLength(name) && differInLength(Math.min(a, b), Math.max(a, b));
    if (isUneven && name === "cycleCostPerHour")
      return [inFirst(name, scope), unseen("the cycles differ in length")];
    const doubts = [
      isUneven && `A measured ${formatTime(a)} and B ${formatTime(b)}; a sweep compares over a common span.`,
      unevenLoopsDoubt(name, [[(each) => inFirst(each, scope), (each) => inSecond(each, scope)]]),
      isOneProfiled &&
        figureTable[name].topic === "loop" &&
        "Only one of the runs has --profiling, and a profile takes time and memory. Profile both, or neither.",
      onlyInSecond.length > 0 &&
        leavesOutSetAside(name) &&
        `It leaves out ${describeSetAside(onlyInSecond)}, which could never run in B.`,
    ].filter((note) => typeof note === "string");
    return [inFirst(name, scope), doubted(inSecond(name, scope), doubts)];
  };
}

export interface FigureDifference {
  figure: FigureName;
  a: number | null;
  b: number | null;
  difference: number | null;
  /** All that is known of each. */
  figures: Pair;
}

export function differences(first: Result, second: Result): FigureDifference[] {
  const pairOf = pairsOf(first, second);
  return figureNames.map((figure) => {
    const figures = pairOf(figure);
    const [a, b] = [plainValue(figures[0]), plainValue(figures[1])];
    return { figure, a, b, difference: a === null || b === null ? null : b - a, figures };
  });
}

export interface SettingDifference {
  setting: string;
  a: string | null;
  b: string | null;
}

export const areTwoBuilds = ({ autoscalerDigest: a }: Result, { autoscalerDigest: b }: Result): boolean =>
  a !== undefined && b !== undefined && a !== b;

/** A result of the first release has no settings, so then only the rest is compared. */
export function settingDifferences(first: Result, second: Result): SettingDifference[] {
  const flatten = (result: Result): Map<string, string | null> => {
    const { seed, versions, autoscalerFlags, settings } = result;
    const flags = readFlags(autoscalerFlags);
    return new Map([
      ...flags.names.map((name): [string, string] => [`--${name}`, flags.all(name).join(" ")]),
      ["seed", String(seed)],
      ["speed", speedOf(result)],
      ...Object.entries(versions),
      ["autoscaler build", (areTwoBuilds(first, second) && result.autoscalerDigest) || null],
      ...Object.entries((first.settings && second.settings && settings) ?? {}),
    ]);
  };
  const [a, b] = [flatten(first), flatten(second)];
  return [...new Set([...a.keys(), ...b.keys()])]
    .map((setting) => ({ setting, a: a.get(setting) ?? null, b: b.get(setting) ?? null }))
    .filter((row) => row.a !== row.b);
}

export interface Gate {
  thresholds: Verdict[];
  unproven: Unproven[];
  /** Whether a threshold is on the autoscaler's loop. */
  judgesLoops: boolean;
}

/** A figure that either run lacks, or a run that failed, meets nothing. */
export function judgePair(first: Result, second: Result, thresholds: RelativeThreshold[]): Gate {
  const pairOf = pairsOf(first, second);
  const failed =
    first.outcome === "failed" ? "A failed" : second.outcome === "failed" ? "B failed" : undefined;
  const phaseNames = [...new Set([...first.phases, ...second.phases].map(({ name }) => name))];
  const verdicts = thresholds.flatMap((threshold) =>
    roundsOf(threshold.scope, phaseNames).map((scope) =>
      judgeSingles(
        { ...threshold, scope },
        failed ?? pairUp([pairOf(threshold.figure, scope)], 1, ["A", "B"]),
      ),
    ),
  );
  const service = judgeService(thresholds, (name) => pairUp([pairOf(name)], 1), [[first, second]], 1);
  return {
    thresholds: [...verdicts, ...(failed ? [] : service)],
    unproven: failed ? [] : unexercised([trialOf(first)], [trialOf(second)], thresholds),
    judgesLoops: thresholds.some(({ figure }) => figureTable[figure].topic === "loop"),
  };
}
