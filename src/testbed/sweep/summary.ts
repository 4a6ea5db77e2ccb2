import { groupBy } from "../../base/order.js";
import { formatTime, plural } from "../../base/wording.js";
import { doubted } from "../judge/figures/figure.js";
import type { Figure } from "../judge/figures/figure.js";
import { figureIn, figureNames, figuresShownIn, figureTable } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { nameInWords } from "../judge/figures/format.js";
import { roundsOf, splitScope } from "../judge/figures/scope.js";
import type { Scope } from "../judge/figures/scope.js";
import { labelOfBounds, titleOfBounds } from "../judge/gate/bounds.js";
import { beats, choose } from "../judge/gate/choice.js";
import { cutsIn } from "../judge/gate/cuts.js";
import { seedsForEvidence } from "../judge/gate/estimate.js";
import { unexercised } from "../judge/gate/exercise.js";
import { unevenLoopsDoubt } from "../judge/gate/loop-counts.js";
import { loopPartsOver } from "../judge/gate/loop-parts.js";
import { meanOf } from "../judge/gate/mean.js";
import { differenceOf, pairUp } from "../judge/gate/pairing.js";
import type { Pair, Pairing } from "../judge/gate/pairing.js";
import { heldToSeeds, judgeSeeds, namesOf, withWholePhase } from "../judge/gate/relative.js";
import type { RelativeThreshold, RelativeVerdict } from "../judge/gate/relative.js";
import { describeSetAside, judgeService } from "../judge/gate/service.js";
import { dependsOnLength, differInLength, isCutToSpan } from "../judge/gate/spans.js";
import { describeOutcome } from "../judge/gate/verdict.js";
import type { Limit, Unproven, Verdict } from "../judge/gate/verdict.js";
import type { Threshold } from "../judge/result/result-schema.js";
import { plainValues } from "../judge/result/stored-figures.js";
import { autoscalerNotes } from "./autoscaler-notes.js";
import { timedBy } from "./collect.js";
import type { Collect, EndedRun, Spans } from "./collect.js";
import { modelNotes } from "./model-notes.js";
import { guessNotes, monthNotes } from "./money-notes.js";
import { looksOf, runsOf } from "./plan.js";
import type { Plan, PlannedRun } from "./plan.js";
import { rivalsIn } from "./rivals.js";
import type { SweepFigure, SweepResult, SweepRun, SweepVariant } from "./sweep-result.js";
import { unprovenIn } from "./values-gate.js";

type Kept = NonNullable<EndedRun["result"]>;

function runOf(run: PlannedRun, { result, error }: EndedRun = {}): SweepRun {
  const outcome = error === undefined ? (result?.outcome ?? "missing") : "failed";
  const figures = result?.figures.get(undefined);
  const all = Object.entries(figures ?? {}) as [FigureName, Figure][];
  // Labs side by side slow each other's loops, which matters only to a sweep that asks about them.
  const matters = (name: FigureName): boolean =>
    Boolean(result?.measuresLoops) || figureTable[name].topic !== "loop";
  return {
    ...run,
    outcome,
    reading: describeOutcome({ outcome, thresholds: result?.thresholds ?? [] }),
    error,
    untrusted: all.filter(([name, { doubts }]) => doubts.length > 0 && matters(name)).map(([name]) => name),
    figures: figures ? plainValues(figures) : null,
    lowerBounds: Object.fromEntries(
      all.flatMap(([name, figure]) => (figure.kind === "at-least" ? [[name, figure.value]] : [])),
    ),
  };
}

function runNotes(runs: SweepRun[], seeds: number[]): string[] {
  const count = (isOne: (run: SweepRun) => boolean): number => runs.filter(isOne).length;
  const notes: [number, one: string, several: string][] = [
    [count(({ outcome }) => outcome === "missing"), "is missing", "are missing"],
    [count(({ outcome }) => outcome === "failed"), "failed, and is in no mean", "failed, and are in no mean"],
    [
      count(({ outcome, untrusted }) => outcome !== "failed" && untrusted.length > 0),
      "has figures that may be wrong, as its own report explains; a mean that holds one is marked untrusted",
      "have figures that may be wrong, as their own reports explain; a mean that holds one is marked untrusted",
    ],
  ];
  return [
    ...notes
      .filter(([some]) => some > 0)
      .map(
        ([some, one, several]) => `${some} of ${plural(runs.length, "run")} ${some === 1 ? one : several}.`,
      ),
    ...(seeds.length === 1
      ? ["One seed gives no interval, so any difference may be luck. Give the sweep more seeds."]
      : []),
  ];
}

/** By scope, where the cut to a common span is so deep that it may hide what a run was about to show. */
function cutNotes(spans: Spans): Map<Scope, string> {
  const deep = [...spans].filter(([, { shortest, longest }]) => differInLength(shortest, longest));
  return new Map(
    deep.map(([scope, { shortest, longest }]) => [
      scope,
      `${scope ? `In the phase "${splitScope(scope)[1]}", the` : "The"} runs measured from ${formatTime(shortest)} to ${formatTime(longest)}. Cost and the other figures over time count the first ${formatTime(shortest)} of each, and may miss what came later. ${scope ? "A wait makes a phase unequal, and so does a step that the machine was slow to perform." : `Give the sweep a span of ${Math.ceil(longest * 1.1)}s.`}`,
    ]),
  );
}

/** A bound on the figure itself must hold in every run. */
function judgeAbsolute(results: Kept[], seeds: number): (Verdict & Pick<Limit, "figure">)[] {
  const byTitle = groupBy(
    results.flatMap(({ thresholds }) => thresholds),
    titleOfBounds,
  );
  return [...byTitle].map(([title, all]) => {
    const count = (verdict: Threshold["verdict"]): number =>
      all.filter((each) => each.verdict === verdict).length;
    const met = count("met");
    const open = count("inconclusive");
    return {
      title,
      figure: all[0].figure,
      label: labelOfBounds(all[0]),
      verdict: count("missed") > 0 ? "missed" : met === seeds ? "met" : "inconclusive",
      met: count("missed") === 0,
      trusted: all.every(({ trusted }) => trusted),
      detail: `inside it in ${met + open} of ${plural(seeds, "run")}${open > 0 ? `, but untrusted or unfinished in ${open}` : ""}`,
    };
  });
}

function outcomeOf(runs: SweepRun[], thresholds: Verdict[], unproven: Unproven[]): SweepResult["outcome"] {
  if (runs.some(({ outcome }) => outcome === "failed")) return "failed";
  if (runs.some(({ outcome }) => outcome === "missing")) return "incomplete";
  if (thresholds.some(({ verdict }) => verdict === "missed")) return "missed";
  return unproven.length > 0 || thresholds.some(({ verdict }) => verdict !== "met")
    ? "inconclusive"
    : "passed";
}

export function summarise(plan: Plan, { ended, spans, changes }: Awaited<ReturnType<Collect>>): SweepResult {
  const { seeds, growth } = plan;
  const looks = looksOf(plan);
  const cuts = cutNotes(spans);
  const bySeed = plan.variants.map(() => new Map<number, Kept>());
  for (const { id, variant, seed } of runsOf(plan)) {
    const { result, error } = ended.get(id) ?? {};
    if (result && error === undefined) bySeed[variant]?.set(seed, result);
  }

  const firstOf = (variant: number): Kept | undefined => bySeed[variant]?.values().next().value;
  const setAside = firstOf(0)?.setAside ?? [];

  function figuresBySeed(
    variant: number,
    name: FigureName,
    scope?: Scope,
    isCut = true,
  ): Map<number, Figure> {
    const results = [...(bySeed[variant] ?? [])];
    const whole =
      (run: Kept) =>
      (each: FigureName): Figure =>
        figureIn(run.uncut.get(scope), each);
    const doubts = [
      unevenLoopsDoubt(
        name,
        resultPairs(variant).map(([base, own]) => [whole(base), whole(own)]),
      ),
      isCut && dependsOnLength(name) && cuts.get(timedBy(scope)),
      results.length < seeds.length &&
        `Only ${results.length} of ${seeds.length} seeds ${results.length === 1 ? "has" : "have"} a result.`,
    ].filter((note) => typeof note === "string");
    return new Map(
      results.map(([seed, { figures, uncut }]) => [
        seed,
        doubted(figureIn((isCut ? figures : uncut).get(scope), name), doubts),
      ]),
    );
  }

  function pairing(
    baseline: number,
    variant: number,
    name: FigureName,
    scope?: Scope,
    isCut = true,
  ): Pairing | string {
    if (baseline === variant) return "nothing varies";
    const bases = figuresBySeed(baseline, name, scope, isCut);
    const pairs = [...figuresBySeed(variant, name, scope, isCut)].flatMap(([seed, own]): Pair[] => {
      const base = bases.get(seed);
      return base ? [[base, own]] : [];
    });
    return pairUp(pairs, looks);
  }

  function meansOf(variant: number): Pick<SweepVariant, "figures" | "unmeasured"> {
    const unmeasured: SweepVariant["unmeasured"] = {};
    const entries = figureNames.map((name): [FigureName, SweepFigure | null] => {
      const mean = meanOf([...figuresBySeed(variant, name).values()], looks);
      if (mean.kind === "unseen") {
        unmeasured[name] = seeds.length > 0 ? mean.reason : "no lab was started";
        return [name, null];
      }
      const paired = pairing(0, variant, name);
      const sides = typeof paired === "string" ? [mean] : [mean, paired.baseline];
      const trusted = sides.every((side) => side.doubts.length === 0 && side.kind === "value");
      return [name, { ...mean, difference: differenceOf(name, paired), trusted }];
    });
    return { figures: Object.fromEntries(entries) as SweepVariant["figures"], unmeasured };
  }

  function resultPairs(variant: number): [Kept, Kept][] {
    return [...(bySeed[variant] ?? [])].flatMap(([seed, own]): [Kept, Kept][] => {
      const base = bySeed[0]?.get(seed);
      return base ? [[base, own]] : [];
    });
  }

  function judgeRelative(variant: number, threshold: RelativeThreshold): RelativeVerdict {
    const { figure, scope } = threshold;
    const judge = (isCut: boolean): RelativeVerdict =>
      judgeSeeds(threshold, pairing(0, variant, figure, scope, isCut));
    if (figure === "duration") return judge(false);
    return timedBy(scope) && isCutToSpan(figure) ? withWholePhase(judge(true), judge(false)) : judge(true);
  }

  const means = plan.variants.map(({ label, settings }, index) => ({
    label,
    settings,
    changes: changes[index] ?? null,
    ...meansOf(index),
  }));
  const plottable = figuresShownIn("plot");
  const plotted =
    plottable.find((name) => means.some(({ figures }) => figures[name])) ?? (plottable.at(-1) as FigureName);
  const variants = means.map((variant, index) => ({
    ...variant,
    requestCuts: cutsIn(resultPairs(index), looks),
    autoscalerDigest: firstOf(index)?.autoscalerDigest,
    loopParts: loopPartsOver(
      [...(bySeed[index]?.values() ?? [])].map(({ loopParts }) => loopParts),
      index > 0 ? resultPairs(index).map(([base, own]) => [base.loopParts, own.loopParts]) : [],
      looks,
    ),
    unbeaten:
      Boolean(variant.figures.cost && variant.figures[plotted]) &&
      !means.some((_, rival) =>
        beats(["cost" as const, plotted].map((name) => differenceOf(name, pairing(index, rival, name)))),
      ),
  }));

  const phaseNames = [...spans.keys()].flatMap((scope) => (scope ? [splitScope(scope)[1]] : []));
  const relative = plan.thresholds.flatMap((threshold) =>
    roundsOf(threshold.scope, phaseNames).map((scope) => ({ ...threshold, scope })),
  );
  const limitsOf = (variant: number): Limit[] => [...relative, ...(firstOf(variant)?.thresholds ?? [])];
  const thresholds = bySeed.flatMap((results, variant) =>
    [
      ...judgeAbsolute([...results.values()], seeds.length),
      // A lone baseline is judged too, since a threshold with nothing to compare must not pass.
      ...(variant > 0 || bySeed.length === 1 ? relative : []).map((threshold) => ({
        ...heldToSeeds(judgeRelative(variant, threshold), seeds.length, growth?.metFrom ?? 0),
        figure: threshold.figure,
      })),
      ...judgeService(limitsOf(variant), (name) => pairing(0, variant, name), resultPairs(variant), looks),
    ].map((verdict) => ({ variant, ...verdict })),
  );
  const [bases = [], ...others] = bySeed.map((results) => [...results.values()].map(({ trial }) => trial));
  const unproven = [
    ...unprovenIn(plan, thresholds),
    ...(firstOf(0)?.unproven ?? []).map((each) => ({ variant: 0, ...each })),
    ...others.flatMap((owns, index) =>
      unexercised(bases, owns, limitsOf(index + 1)).map((each) => ({ variant: index + 1, ...each })),
    ),
  ];
  const runs = runsOf(plan).map((run) => runOf(run, ended.get(run.id)));
  const flattered = relative.find(({ figure }) => figureTable[figure].better === "lower-unless-churned");
  const churnNote =
    flattered && means.some(({ figures }) => figures.replacements?.mean)
      ? [
          `The ${nameInWords(flattered.figure)} counts replacement pods, so more evictions can improve it. They cannot improve the wait per new pod.`,
        ]
      : [];
  // Seeds that happen to agree give a narrow interval, whatever the next would have shown.
  const hiddenShare = 1 - 0.05 ** (1 / seeds.length);
  const hasMet = thresholds.some(
    ({ title, verdict }) => verdict === "met" && relative.some((each) => namesOf(each).title === title),
  );
  const luckNote =
    hasMet && seeds.length < seedsForEvidence
      ? [
          `${plural(seeds.length, "seed")} can miss trouble that strikes up to ${Math.round(hiddenShare * 100)}% of runs, and no interval allows for that. A gate on such trouble needs ${seedsForEvidence} seeds or more, which is the default.`,
        ]
      : [];
  const isCompared = (scope: Scope): boolean =>
    !scope || relative.some((each) => each.scope === scope && dependsOnLength(each.figure));
  return {
    version: 1,
    name: plan.name,
    outcome: outcomeOf(runs, thresholds, unproven),
    strict: plan.strict,
    seeds,
    looks,
    spanSeconds: spans.get(undefined)?.shortest ?? null,
    notes: [
      ...runNotes(runs, seeds),
      ...autoscalerNotes(runs.map(({ id }) => [id, ended.get(id)])),
      ...monthNotes(variants),
      ...guessNotes(variants),
      ...modelNotes(variants),
      ...(setAside[0]
        ? [
            `The waits leave out ${describeSetAside(setAside)}, which could never run in the baseline either; for the first, ${setAside[0].message}.`,
          ]
        : []),
      ...[...cuts].flatMap(([scope, note]) => (isCompared(scope) ? [note] : [])),
      ...churnNote,
      ...luckNote,
    ],
    values: plan.values,
    measuresLoops: firstOf(0)?.measuresLoops ?? false,
    plotted,
    variants,
    choice: choose(rivalsIn({ variants, thresholds, runs })),
    thresholds,
    unproven,
    setAside,
    runs,
  };
}
