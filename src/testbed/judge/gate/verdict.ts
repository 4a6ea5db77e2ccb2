import type { FigureName } from "../figures/figures.js";

/** What a threshold is on. */
export interface Limit {
  scope?: string;
  figure: FigureName;
}

export const verdicts = ["met", "missed", "inconclusive"] as const;

/** What became of one threshold. */
export interface Judgement {
  verdict: (typeof verdicts)[number];
  /** False if it fails even a gate that is not strict. */
  met: boolean;
  /** No figure that it rests on has a doubt. */
  trusted: boolean;
}

/** With its threshold, and what was seen, in words. */
export interface Verdict extends Judgement {
  /** With the figure's key. */
  title: string;
  /** The same for a sentence. */
  label: string;
  detail: string;
}

/** Something besides the thresholds that a pass would need, and that has not been shown. */
export interface Unproven {
  claim: string;
  reason: string;
}

export const describeVerdict = ({ verdict, trusted }: Judgement): string =>
  (verdict === "missed" ? "MISSED" : verdict) + (trusted ? "" : "; untrusted");

export const failsGate = ({ verdict, met }: Judgement, isStrict: boolean): boolean =>
  isStrict ? verdict !== "met" : !met;

/** For people. The `outcome` of a run is "passed" also if it checked nothing, or could not tell. */
export function describeOutcome<Outcome extends string>({
  outcome,
  thresholds,
  unproven = [],
}: {
  outcome: Outcome;
  thresholds: Judgement[];
  unproven?: Unproven[];
}): Outcome | "finished" | "inconclusive" {
  if (outcome !== "passed") return outcome;
  if (thresholds.length === 0) return "finished";
  return unproven.length === 0 && thresholds.every(({ verdict }) => verdict === "met")
    ? outcome
    : "inconclusive";
}
