import type { SeenFigure } from "../judge/figures/figure.js";
import type { FigureName, Figures } from "../judge/figures/figures.js";
import type { SetAside } from "../judge/figures/set-aside.js";
import type { Choice } from "../judge/gate/choice.js";
import type { Cut } from "../judge/gate/cuts.js";
import type { Estimate } from "../judge/gate/estimate.js";
import type { LoopPart } from "../judge/gate/loop-parts.js";
import type { Difference } from "../judge/gate/standing.js";
import type { RelativeVerdict } from "../judge/gate/relative.js";
import type { Unproven } from "../judge/gate/verdict.js";
import type { Change } from "../judge/result/changes.js";
import type { Result } from "../judge/result/result-schema.js";
import type { Plan, PlannedRun } from "./plan.js";

/** A mean over the seeds. */
export type SweepFigure = SeenFigure &
  Estimate & {
    /** Null for the baseline, and for a figure that cannot be compared. */
    difference: Difference | null;
    /** False if this mean or the baseline's has a doubt, or is a lower bound. */
    trusted: boolean;
  };

/** A guard that the gate has added has no `figure`. */
export type SweepThreshold = RelativeVerdict & { variant: number; figure?: FigureName };

export type SweepUnproven = Unproven & { variant: number };

export interface SweepRun extends PlannedRun {
  outcome: Result["outcome"] | "missing";
  /** The outcome as it is shown: "finished" if no threshold was checked, and "inconclusive" if one could not be decided. */
  reading: string;
  error?: string;
  /** The figures that may be wrong. Those of the loop are listed only if the sweep measures it. */
  untrusted: FigureName[];
  figures: Figures | null;
  /** The figures that had not finished. */
  lowerBounds: Partial<Record<FigureName, number>>;
}

export interface SweepVariant {
  label: string;
  settings: Record<string, unknown>;
  /** How its workloads, groups and steps differ from the baseline's. Null if no run of either has recorded them. */
  changes: Change[] | null;
  /** The workloads that request less than in the baseline, where that leaves use unserved or their use is not known. */
  requestCuts: Cut[];
  /** Which build of the autoscaler it ran. */
  autoscalerDigest?: string;
  /** By the autoscaler's own `function` label. It is empty if loops were left out. */
  loopParts: Record<string, LoopPart>;
  /** No other variant is better on one of the plotted figures and as good on the other. */
  unbeaten: boolean;
  /** A figure is null unless every run saw it. */
  figures: Record<FigureName, SweepFigure | null>;
  /** Why a figure is null. */
  unmeasured: Partial<Record<FigureName, string>>;
}

/** sweep.json. */
export interface SweepResult {
  version: 1;
  name: string;
  /** "incomplete" if runs are missing, as in a shard. */
  outcome: Result["outcome"] | "incomplete";
  /** Whether any inconclusive threshold fails the gate. */
  strict: boolean;
  seeds: number[];
  /** How often growing seeds may look at the intervals, which are wider for it. */
  looks: number;
  spanSeconds: number | null;
  notes: string[];
  /** What differs, if files of the autoscaler chart's values are compared. If a lab can try none of it, there are no runs. */
  values?: Plan["values"];
  /** Whether the autoscaler's loops were asked about. The verdict then leads with them. */
  measuresLoops: boolean;
  /** What the cost is plotted against. */
  plotted: FigureName;
  /** The first is the baseline. */
  variants: SweepVariant[];
  /** Null if no variant can be compared with the baseline. */
  choice: Choice | null;
  thresholds: SweepThreshold[];
  /** Each of these makes the sweep inconclusive. */
  unproven: SweepUnproven[];
  /** The pods that could never run in the baseline either, and are in no wait. */
  setAside: SetAside[];
  runs: SweepRun[];
}
