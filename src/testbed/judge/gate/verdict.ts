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

export const describeVerdict = ({ verdict, trusted }: Judgement): string =>
  (verdict === "missed" ? "MISSED" : verdict) + (trusted ? "" : "; untrusted");

export const failsGate = ({ verdict, met }: Judgement, isStrict: boolean): boolean =>
  isStrict ? verdict !== "met" : !met;

/** For people. The `outcome` of a run is "passed" also if it checked nothing, or could not tell. */
export function describeOutcome<Outcome extends string>({
  outcome,
  thresholds,
}: {
  outcome: Outcome;
  thresholds: Judgement[];
}): Outcome | "finished" | "inconclusive" {
  if (outcome !== "passed") return outcome;
  if (thresholds.length === 0) return "finished";
  return thresholds.every(({ verdict }) => verdict === "met") ? outcome : "inconclusive";
}
