import type { SeenFigure } from "../judge/figures/figure.js";
import type { FigureName, Figures } from "../judge/figures/figures.js";
import type { Estimate } from "../judge/gate/estimate.js";
import type { Difference } from "../judge/gate/pairing.js";
import type { RelativeVerdict } from "../judge/gate/relative.js";
import type { Result } from "../judge/result/result-schema.js";
import type { Plan, PlannedRun } from "./plan.js";

/** A mean over the seeds. */
export type SweepFigure = SeenFigure &
  Estimate & {
    /** Null for the baseline, and where it cannot be compared. */
    difference: Difference | null;
    /** False if it or the baseline's has a doubt, or is a lower bound. */
    trusted: boolean;
  };

export type SweepThreshold = RelativeVerdict & { variant: number };

export interface SweepRun extends PlannedRun {
  outcome: Result["outcome"] | "missing";
  /** The outcome as it is shown: "finished" if no threshold was checked, and "inconclusive" if one could not be decided. */
  reading: string;
  error?: string;
  /** The figures that may be wrong. */
  untrusted: FigureName[];
  figures: Figures | null;
  /** Those that had not finished. */
  lowerBounds: Partial<Record<FigureName, number>>;
}

export interface SweepVariant {
  label: string;
  settings: Record<string, unknown>;
  /** No other variant is better on one of the plotted figures and as good on the other. */
  unbeaten: boolean;
  /** Null unless every run saw it. */
  figures: Record<FigureName, SweepFigure | null>;
  /** Why a figure is null. */
  unmeasured: Partial<Record<FigureName, string>>;
}

/** sweep.json. */
export interface SweepResult {
  version: 1;
  name: string;
  /** "incomplete" if runs are missing, as in a shard. */
  outcome: Result["outcome"] | "inconclusive" | "incomplete";
  /** Whether any inconclusive threshold fails the gate. */
  strict: boolean;
  seeds: number[];
  /** How often growing seeds may look at the intervals, which are wider for it. */
  looks: number;
  spanSeconds: number | null;
  notes: string[];
  /** If files of the autoscaler chart's values are compared: what differs. Without `runs`, nothing that a lab can try. */
  values?: Plan["values"];
  /** What the cost is plotted against. */
  plotted: FigureName;
  /** The first is the baseline. */
  variants: SweepVariant[];
  thresholds: SweepThreshold[];
  runs: SweepRun[];
}
