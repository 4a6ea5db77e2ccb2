/**
 * What is known of one quantity. Whatever shows, compares or averages a figure takes this type, so that none can drop
 * a doubt or take a hole for a number.
 */
export type Figure = {
  /** Why it may be wrong. */
  doubts: string[];
  /** For money: by instance type, the part that rests on a guessed price. Absent if none does. */
  guessed?: Record<string, number>;
} & (
  | { kind: "value"; value: number }
  /** It had not finished. With `standsIn`, result.json gives the time so far as the figure, and otherwise null. */
  | { kind: "at-least"; value: number; reason: string; standsIn: boolean }
  | { kind: "unseen"; reason: string }
);

export type SeenFigure = Exclude<Figure, { kind: "unseen" }>;

export const exactly = (value: number): Figure => ({ kind: "value", value, doubts: [] });

export const atLeast = (value: number, reason: string, standsIn: boolean): Figure => ({
  kind: "at-least",
  value,
  reason,
  standsIn,
  doubts: [],
});

export const unseen = (reason: string): Figure => ({ kind: "unseen", reason, doubts: [] });

export const isSeen = (figure: Figure): figure is SeenFigure => figure.kind !== "unseen";

export const doubted = (figure: Figure, doubts: string[]): Figure =>
  isSeen(figure) && doubts.length > 0 ? { ...figure, doubts: [...figure.doubts, ...doubts] } : figure;

/** For the keys of our files that hold a bare number. */
export const plainValue = (figure: Figure): number | null =>
  figure.kind === "value" || (figure.kind === "at-least" && figure.standsIn) ? figure.value : null;
