import { gistOf } from "../../autoscaler/words.js";
import { groupBy } from "../../base/order.js";
import { capitalised, plural, someOf } from "../../base/wording.js";
import type { EndedRun } from "./collect.js";

const mostQuoted = 3;

/** Quotes each kind of error that the autoscaler reported in some runs, so that a mean hides none, and names unknown releases. */
export function autoscalerNotes(runs: [id: string, run: EndedRun | undefined][]): string[] {
  const reports = runs.flatMap(([id, run]) =>
    (run?.result?.errors ?? []).map(({ message }) => ({ id, message })),
  );
  const kinds = [...groupBy(reports, ({ message }) => gistOf(message)).values()];
  const quotes = kinds
    .slice(0, mostQuoted)
    .map(
      (alike) =>
        `In ${someOf(alike.map(({ id }) => id))} the autoscaler reported an error: ${alike[0].message.replace(/\.$/, "")}.`,
    );
  if (kinds.length > mostQuoted)
    quotes.push(`The runs' own reports quote ${plural(kinds.length - mostQuoted, "more error")}.`);
  const releases = new Set(runs.flatMap(([, run]) => run?.result?.releaseNote ?? []));
  return [...quotes, ...[...releases].map((note) => `${capitalised(note)}.`)];
}
