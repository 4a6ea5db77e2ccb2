import { allOf, capitalised, plural } from "../../../base/wording.js";
import { isSeen } from "../figures/figure.js";
import { figureNames, figuresShownIn } from "../figures/figures.js";
import { describeFigure, nameInWords, remarksOn } from "../figures/format.js";
import { labelOfBounds, titleOfBounds } from "../gate/bounds.js";
import type { Unproven, Verdict } from "../gate/verdict.js";
import type { Result } from "./result-schema.js";
import { figuresIn } from "./stored-figures.js";

/** A run's thresholds, each with what was seen. */
export function verdictsOf(result: Result): Verdict[] {
  const figureAt = figuresIn(result);
  return result.thresholds.map((threshold) => {
    const figure = figureAt(threshold.figure, threshold.scope);
    return {
      ...threshold,
      title: titleOfBounds(threshold),
      label: labelOfBounds(threshold),
      detail: isSeen(figure)
        ? [describeFigure(threshold.figure, figure), ...remarksOn(figure)].join("; ")
        : `not measured, as ${figure.reason}`,
    };
  });
}

const mostSaid = 3;

/** The thresholds that were missed, or else those that could not be decided. */
export function describeUnmet(verdicts: Verdict[]): string[] {
  const [missed = [], open = []] = (["missed", "inconclusive"] as const).map((word) =>
    verdicts.filter(({ verdict }) => verdict === word),
  );
  const unmet = missed.length > 0 ? missed : open;
  const said = unmet
    .slice(0, mostSaid)
    .map(
      ({ verdict, label, detail }) =>
        `${capitalised(verdict)}: ${label}. Seen: ${detail.replace(/\.$/, "")}.`,
    );
  const rest = missed.length + open.length - said.length;
  return rest > 0
    ? [...said, `${plural(rest, "more threshold")} ${rest === 1 ? "is" : "are"} not met.`]
    : said;
}

export const describeUnproven = (unproven: Unproven[]): string[] =>
  unproven.slice(0, mostSaid).map(({ claim, reason }) => `Inconclusive whether ${claim}: ${reason}.`);

export function describeFailure({ steps }: Result): string | undefined {
  const failed = steps.find(({ error }) => error);
  return failed && `The step "${failed.title}" failed: ${failed.error?.split("\n")[0]?.replace(/\.$/, "")}.`;
}

/** What went against the run. Empty if nothing did. */
export const describeTrouble = (result: Result): string[] => {
  const failure = describeFailure(result);
  return failure ? [failure] : [...describeUnmet(verdictsOf(result)), ...describeUnproven(result.unproven)];
};

function whatIsDoubted({ fidelity, figures }: Result): string | undefined {
  const doubted = fidelity.figures;
  if (doubted.length === 0) return undefined;
  if (figureNames.every((name) => figures[name] === null || doubted.includes(name)))
    return "Every figure may be wrong.";
  // Readers ask first for the cost, and then for what pods feel.
  const first = [figuresShownIn("sweep"), figuresShownIn("verdict")].flatMap(
    (names) => names.find((name) => doubted.includes(name)) ?? [],
  );
  const named = [...new Set([...first, ...doubted])].slice(0, 2);
  const words = named.map((name) => nameInWords(name));
  const rest = doubted.length > 2 ? [plural(doubted.length - 2, "other figure")] : [];
  return `${capitalised(allOf([...words, ...rest]))} may be wrong.`;
}

/** Returns one short note with one piece of advice, and every doubt about the run's figures and those that have a threshold. */
export function doubtsOf(result: Result): { note: string; all: string[] } | undefined {
  const figureAt = figuresIn(result);
  const { notes, chief } = result.fidelity;
  const scoped = result.thresholds.flatMap(({ scope, figure }) =>
    figureAt(figure, scope)
      .doubts.filter((note) => !notes.includes(note))
      .map((note) => `${capitalised(nameInWords(figure, scope))} may be wrong. ${note}`),
  );
  const all = [...notes, ...scoped.slice(0, 20)];
  if (all.length === 0) return undefined;
  const parts = [
    whatIsDoubted(result),
    chief?.note ?? all[0],
    all.length > 1 && `The report lists ${plural(all.length - 1, "more doubt")}.`,
    chief?.advice,
  ];
  return { note: parts.filter(Boolean).join(" "), all };
}
