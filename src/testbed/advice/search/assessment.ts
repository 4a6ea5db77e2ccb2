import type { FigureName } from "../../judge/figures/figures.js";
import type { Difference } from "../../judge/gate/standing.js";
import type { SweepThreshold } from "../../sweep/sweep-result.js";

/** Why a set of changes may not be taken. */
export interface Objection {
  /** It follows "it" in a sentence. */
  text: string;
  /** How many times its allowance the harm is, or 1 where that has no measure. */
  excess: number;
  /** The runs show too little to rule a harm out. */
  isUnknown?: boolean;
  /** The mean is past its limit, but more seeds could show that to be luck. */
  mayBeLuck?: boolean;
}

/** Luck does not take a harm to so many times its allowance. */
export const farPast = 3;

/** The waits in one phase of the stress, today and with the changes. */
export interface StressWaits {
  phase: string;
  mean: [today: number, changed: number];
  longest: [today: number, changed: number];
  unservedCpuSeconds: [today: number, changed: number];
}

/** What one round showed of one set of changes, against today's set-up. */
export interface Assessment {
  seeds: number;
  /** The share of the measured cost that it saved. */
  saving: number;
  objections: Objection[];
  differences: Partial<Record<FigureName, Difference | null>>;
  /** The scenario's thresholds. */
  thresholds: SweepThreshold[];
  /** Set for the whole load, if the search did not see all of it. */
  unseenSaving?: number;
  stress?: StressWaits[];
  /** Where the first of its runs is. */
  directory?: string;
}

/** Whether the runs show a harm, and not only too little. */
export const isHarmful = ({ objections }: Assessment): boolean =>
  objections.some(({ isUnknown, mayBeLuck }) => !isUnknown && !mayBeLuck);

/** Whether a mean is past its limit, by luck or not. */
export const hasHarm = ({ objections }: Assessment): boolean =>
  objections.some(({ isUnknown }) => !isUnknown);

export const isClean = ({ objections }: Assessment): boolean => objections.length === 0;

/** Returns the 95% interval of the share that was saved. */
export function intervalOf({ differences: { costPerHour: cost } }: Assessment): [number, number] | null {
  return cost?.interval ? [-cost.interval[1] / cost.baseline, -cost.interval[0] / cost.baseline] : null;
}

export const describeObjections = ({ objections }: Assessment): string =>
  objections
    .slice(0, 2)
    .map(({ text }) => text)
    .join(", and ");
