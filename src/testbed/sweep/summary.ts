import { formatTime } from "../../base/wording.js";
import { figureNames } from "../judge/figures/figures.js";
import type { FigureName } from "../judge/figures/figures.js";
import { estimate, pairedDifference } from "../judge/gate/estimate.js";
import type { Difference, Estimate } from "../judge/gate/estimate.js";
import { figuresAt } from "../judge/result/result-schema.js";
import type { Result } from "../judge/result/result-schema.js";
import { runsOf } from "./plan.js";
import type { Plan, PlannedRun } from "./plan.js";
import { overTime } from "./span.js";
import { judgeAbsolute, judgeRelative } from "./verdicts.js";
import type { SweepThreshold } from "./verdicts.js";

/** What a sweep keeps of a run's result. */
export type Measured = Pick<
  Result,
  "outcome" | "figures" | "phases" | "workloads" | "groups" | "fidelity" | "thresholds"
>;

/** A run that has ended: with a result cut to the common span, with an error, or with both. */
export interface EndedRun {
  result?: Measured;
  error?: string;
  /** How many simulated seconds it measured before the cut. */
  seconds?: number;
}

export interface SweepFigure extends Estimate {
  /** Null for the baseline, and where no seed has both values. */
  difference: Difference | null;
  /** False if it, or the baseline's, may be wrong in some run. */
  trusted: boolean;
}

export interface SweepRun extends PlannedRun {
  outcome: Result["outcome"] | "missing";
  error?: string;
  /** The figures that may be wrong. */
  untrusted: FigureName[];
  figures: Result["figures"] | null;
}

/** sweep.json. */
export interface SweepResult {
  version: 1;
  name: string;
  /** "incomplete" if runs are missing, as in a shard. */
  outcome: Result["outcome"] | "incomplete";
  seeds: number[];
  spanSeconds: number | null;
  notes: string[];
  /** The first is the baseline. */
  variants: {
    label: string;
    settings: Record<string, unknown>;
    /** No other variant has both a lower mean cost and a lower mean pod wait. */
    unbeaten: boolean;
    figures: Record<FigureName, SweepFigure | null>;
  }[];
  thresholds: SweepThreshold[];
  runs: SweepRun[];
}

/** Cutting more than this from a run may hide what it was about to show. */
const harmlessCut = 0.05;

function runNotes(runs: SweepRun[], seeds: number[]): string[] {
  const count = (isOne: (run: SweepRun) => boolean): number => runs.filter(isOne).length;
  const notes: [number, string][] = [
    [count(({ outcome }) => outcome === "missing"), "are missing"],
    [count(({ outcome }) => outcome === "failed"), "failed, and are in no mean"],
    [
      count(({ untrusted }) => untrusted.length > 0),
      "have figures that may be wrong, as their own reports explain; a mean that holds one is marked untrusted",
    ],
  ];
  return [
    ...notes.filter(([some]) => some > 0).map(([some, text]) => `${some} of ${runs.length} runs ${text}.`),
    ...(seeds.length === 1
      ? ["One seed gives no interval, so any difference may be luck. Raise sweep.seeds."]
      : []),
  ];
}

export function summarise(plan: Plan, ended: Map<string, EndedRun>): SweepResult {
  const good = runsOf(plan).flatMap((run) => {
    const { result, error, seconds = 0 } = ended.get(run.id) ?? {};
    return result && error === undefined ? [{ ...run, result, seconds }] : [];
  });
  const spans = good.map(({ seconds }) => seconds);
  const [shortest, longest] = [Math.min(...spans), Math.max(...spans)];
  const isCutShort = good.length > 0 && shortest < longest * (1 - harmlessCut);
  const byVariant = plan.variants.map((_, index) => good.filter(({ variant }) => variant === index));

  function figureOf(variant: number, figure: FigureName, scope?: string): SweepFigure | null {
    const values = (index: number): Map<number, number> =>
      new Map(
        byVariant[index]?.flatMap(({ seed, result }): [number, number][] => {
          const value = figuresAt(result, scope)?.[figure];
          return typeof value === "number" ? [[seed, value]] : [];
        }),
      );
    const mean = estimate([...values(variant).values()]);
    const isDoubted = [0, variant].some((index) =>
      byVariant[index]?.some(({ result }) => result.fidelity.figures.includes(figure)),
    );
    return (
      mean && {
        ...mean,
        difference: variant === 0 ? null : pairedDifference(values(0), values(variant)),
        trusted: !isDoubted && !(isCutShort && overTime.includes(figure)),
      }
    );
  }

  const figures = plan.variants.map(
    (_, index) =>
      Object.fromEntries(figureNames.map((name) => [name, figureOf(index, name)])) as Record<
        FigureName,
        SweepFigure | null
      >,
  );
  const points = figures.map(
    ({ cost, podWaitMean: wait }) => cost && wait && { cost: cost.mean, wait: wait.mean },
  );
  const variants = plan.variants.map(({ label, settings }, index) => {
    const own = points[index];
    const unbeaten =
      !!own && !points.some((other) => other && other.cost < own.cost && other.wait < own.wait);
    return { label, settings, unbeaten, figures: figures[index] as Record<FigureName, SweepFigure | null> };
  });
  const runs = runsOf(plan).map((run): SweepRun => {
    const { result, error } = ended.get(run.id) ?? {};
    const outcome = error === undefined ? (result?.outcome ?? "missing") : "failed";
    return {
      ...run,
      outcome,
      error,
      untrusted: result?.fidelity.figures ?? [],
      figures: result?.figures ?? null,
    };
  });
  const thresholds = plan.variants.flatMap((_, variant) => [
    ...judgeAbsolute(variant, byVariant[variant]?.map(({ result }) => result) ?? []),
    // A lone baseline is judged too, since a threshold with nothing to compare must not pass.
    ...(variant > 0 || plan.variants.length === 1 ? plan.thresholds : []).map((threshold) =>
      judgeRelative(variant, threshold, figureOf(variant, threshold.figure, threshold.scope)),
    ),
  ]);

  const has = (outcome: SweepRun["outcome"]): boolean => runs.some((run) => run.outcome === outcome);
  const cutNote = `The runs measured from ${formatTime(shortest)} to ${formatTime(longest)}. Cost and the other figures over time count the first ${formatTime(shortest)} of each, and may miss what came later. Set sweep.span to ${Math.ceil(longest * 1.1)}s.`;
  return {
    version: 1,
    name: plan.name,
    outcome: has("failed")
      ? "failed"
      : has("missing")
        ? "incomplete"
        : thresholds.every(({ met }) => met)
          ? "passed"
          : "missed",
    seeds: plan.seeds,
    spanSeconds: good.length > 0 ? shortest : null,
    notes: [...runNotes(runs, plan.seeds), ...(isCutShort ? [cutNote] : [])],
    variants,
    thresholds,
    runs,
  };
}
