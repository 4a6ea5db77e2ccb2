import type { Source } from "../../record/events.js";
import type { Figure } from "./figure.js";
import type { Part } from "./scope.js";
import type { View } from "./view.js";

/**
 * What a figure rests on. While a source has a gap, the figure is untrusted or unseen. Besides the sources:
 * - "past": telling new pods from replacements takes all that came before, so an earlier gap counts too.
 * - "real-cluster": the scenario's `observed` nodes. Only a sweep's baseline is held to a threshold on such a figure.
 */
export type Need = Source | "past" | "real-cluster";

/**
 * Where a figure is shown, besides the table of all figures that were seen. Each place keeps the order of `figureTable`.
 * - "unseen-list": under "not measured", with the reason. Leave it out if most runs have nothing to say of the figure.
 * - "tile": at the top of a run's page, which shows the first six that were seen.
 * - "sweep": among a sweep's main figures. A run's note on its doubts names such a figure first.
 * - "verdict": in what pods pay or gain by a change, so it helps to choose a sweep's best variant.
 * - "plot": against the cost in a sweep's plot, which takes the first such figure that was seen.
 * - "phase-column", "workload-column", "group-column": in those tables of a run's page. Zones have the groups' columns.
 */
export type Place =
  | "unseen-list"
  | "tile"
  | "sweep"
  | "verdict"
  | "plot"
  | `${"phase" | "workload" | "group"}-column`;

/** All that is true of one kind of figure. */
export interface Definition {
  label: string;
  /** A "share" is from 0 to 1, and an "amount" is any number that is no count. */
  unit: "seconds" | "count" | "share" | "amount" | "money" | "bytes";
  /** In the table of all figures, "nodes" come first, and "loop" is folded away. */
  topic: "nodes" | "pods" | "scaling" | "loop";
  /**
   * Whether the figure depends on how long a run lasts. Such a figure is untrusted between runs of unequal length.
   * - "steadily": a sum or mean over every second, as `nodeHours`. A sweep cuts it to a common span, and a short stall spares it.
   * - "in-bursts": a sum that a few seconds can change much, as `unavailablePodSeconds`. A sweep cuts it too.
   * - "to-the-end": a count that a sweep leaves whole, since a cut would hide the last of a scale-down.
   * - "no": a peak, or a figure about single pods or phases.
   */
  accumulates: "steadily" | "in-bursts" | "to-the-end" | "no";
  /** "lower-unless-churned" is for a wait that falls when pods are evicted and their replacements bind at once. */
  better: "lower" | "higher" | "neither" | "lower-unless-churned";
  needs: Need[];
  /** What has the figure, besides the run and its phases. List only what keeps the levels that `compute` reads: see tally.ts. */
  parts: Part[];
  shown: Place[];
  /** A bare number is an exact value. */
  compute(view: View): number | Figure;
}
