import { isSeen } from "../figures/figure.js";
import type { Figure, SeenFigure } from "../figures/figure.js";
import { estimate } from "./estimate.js";
import type { Estimate } from "./estimate.js";

export type Mean = Extract<Figure, { kind: "unseen" }> | (SeenFigure & Estimate);

function meanGuessed(figures: Figure[]): Figure["guessed"] {
  const sums = new Map<string, number>();
  for (const [type, part] of figures.flatMap(({ guessed = {} }) => Object.entries(guessed)))
    sums.set(type, (sums.get(type) ?? 0) + part / figures.length);
  return sums.size > 0 ? Object.fromEntries(sums) : undefined;
}

/** The mean over runs is known no better than the least known of them: a hole is never left out. */
export function meanOf(figures: Figure[], looks: number): Mean {
  const inRuns = (some: unknown[]): string =>
    figures.length > 1 ? `in ${some.length} of ${figures.length} runs, ` : "";
  const holes = figures.filter((figure) => !isSeen(figure));
  if (figures.length === 0 || holes[0])
    return {
      kind: "unseen",
      reason: holes[0] ? inRuns(holes) + holes[0].reason : "no run has a result",
      doubts: [],
    };
  const summed = estimate(
    figures.filter(isSeen).map(({ value }) => value),
    looks,
  );
  const notes = figures.flatMap(({ doubts }) => doubts.slice(0, 1));
  const doubts =
    notes[0] === undefined
      ? []
      : [figures.length > 1 ? `In ${notes.length} of ${figures.length} runs: ${notes[0]}` : notes[0]];
  const bounds = figures.filter((figure) => figure.kind === "at-least");
  if (!bounds[0])
    return { kind: "value", value: summed.mean, doubts, guessed: meanGuessed(figures), ...summed };
  const standsIn = bounds.every((bound) => bound.standsIn);
  return {
    kind: "at-least",
    value: summed.mean,
    reason: inRuns(bounds) + bounds[0].reason,
    standsIn,
    doubts,
    ...summed,
  };
}
