import { wholeNote } from "../figures/doubt.js";
import { atLeast, doubted, exactly, plainValue, unseen } from "../figures/figure.js";
import type { Figure } from "../figures/figure.js";
import type { FigureName, Figures, FigureSet } from "../figures/figures.js";
import { scaledClockDoubt } from "../figures/model-doubts.js";
import { pathOf, splitScope } from "../figures/scope.js";
import type { Part, Scope } from "../figures/scope.js";
import type { Survey } from "../figures/survey.js";
import type { Result } from "./result-schema.js";

/** The keys of result.json that hold figures. */
export type StoredFigures = Pick<
  Result,
  "figures" | "phases" | Part | "unmeasured" | "lowerBounds" | "doubts" | "guessed"
>;

export const plainValues = (figures: FigureSet): Figures =>
  Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, plainValue(figure)])) as Figures;

/** The file keeps bare numbers, as released, and all else that is known of a figure beside them, by its path. */
export function storeFigures(
  sets: Map<Scope, FigureSet>,
  phases: Survey["phases"],
): Omit<StoredFigures, Part> {
  const stored = { unmeasured: {}, lowerBounds: {}, guessed: {} } as Pick<
    Result,
    "unmeasured" | "lowerBounds" | "guessed"
  >;
  const pathsByNote = new Map<string, string[]>();
  for (const [scope, figures] of sets)
    for (const [name, figure] of Object.entries(figures)) {
      const path = pathOf(scope, name);
      for (const note of figure.doubts) if (!pathsByNote.get(note)?.push(path)) pathsByNote.set(note, [path]);
      if (figure.guessed) stored.guessed[path] = figure.guessed;
      if (figure.kind === "value") continue;
      if (plainValue(figure) === null) stored.unmeasured[path] = figure.reason;
      if (figure.kind === "at-least")
        stored.lowerBounds[path] = { value: figure.value, reason: figure.reason };
    }
  return {
    figures: plainValues(sets.get(undefined) ?? {}),
    phases: phases.map(({ name, from, to }) => ({
      name,
      start: from,
      end: to,
      figures: plainValues(sets.get(`phases.${name}`) ?? {}),
    })),
    ...stored,
    doubts: [...pathsByNote].map(([note, figures]) => ({ note, figures })),
  };
}

export type FigureAt = (name: FigureName, scope?: Scope) => Figure;

/** Returns a function that reads a whole figure back from the result of any release. */
export function figuresIn(result: Result): FigureAt {
  const { doubts, fidelity, thresholds, unmeasured, lowerBounds } = result;
  const ofClock = result.speed > 1 ? [wholeNote(scaledClockDoubt(result.speed))] : [];
  const phases = new Map(result.phases.map(({ name, figures }) => [name, figures]));
  const notes = new Map<string, string[]>();
  for (const { note, figures } of doubts ?? [])
    for (const path of figures) notes.set(path, [...(notes.get(path) ?? []), note]);
  const wasDoubted = (name: FigureName, scope: Scope): boolean =>
    fidelity.figures.includes(name) ||
    thresholds.some((each) => each.scope === scope && each.figure === name && !each.trusted);

  return (name, scope) => {
    const [part, own = ""] = scope ? splitScope(scope) : [];
    const values = !part ? result.figures : part === "phases" ? phases.get(own) : result[part]?.[own];
    // The first release gave only the cost and the duration.
    const perHour =
      name === "costPerHour" && typeof values?.cost === "number" && values.duration
        ? (3600 * values.cost) / values.duration
        : undefined;
    const value = values?.[name] ?? perHour;
    const path = pathOf(scope, name);
    // Earlier releases did not say which waits were still going on.
    const mayHaveGoneOn = !doubts && value && name.startsWith("podWait") && values?.podsNeverBound;
    const bound = mayHaveGoneOn ? { value, reason: "some pods were never bound" } : lowerBounds[path];
    const isGiven = typeof value === "number";
    const figure = bound
      ? atLeast(bound.value, bound.reason, isGiven)
      : isGiven
        ? exactly(value)
        : unseen(unmeasured[path] ?? "it is not in the result");
    const stored = doubts
      ? (notes.get(path) ?? [])
      : wasDoubted(name, scope)
        ? [fidelity.notes.join(" ")]
        : [];
    const guessed = result.guessed[path];
    return doubted(guessed ? { ...figure, guessed } : figure, [...new Set([...stored, ...ofClock])]);
  };
}
