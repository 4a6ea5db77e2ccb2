import { differenceOf } from "../judge/gate/pairing.js";
import type { Pairing } from "../judge/gate/pairing.js";

/** Means this close are taken as equal, unless the seeds tell them apart. */
const closeShare = 0.05;

type Standing = "better" | "ahead" | "level" | "worse";

/** How the second of a pairing does on a figure of which less is better. */
function standingIn(pairing: Pairing | string): Standing {
  if (typeof pairing === "string") return "worse";
  const { mean, baseline, verdict, bound } = differenceOf(pairing);
  const close = closeShare * Math.abs(baseline) + pairing.dust;
  if (bound === "at least" || verdict === "higher" || mean > close) return "worse";
  if (verdict === "lower" || mean < -close) return "better";
  return mean < -pairing.dust ? "ahead" : "level";
}

/** `pairings` has, for each plotted figure, a rival's against the variant's own. */
export function isBeatenIn(pairings: (Pairing | string)[]): boolean {
  const standings = pairings.map(standingIn);
  return (
    standings.every((each) => each === "ahead") ||
    (standings.includes("better") && !standings.includes("worse"))
  );
}
