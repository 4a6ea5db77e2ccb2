import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import type { Progress } from "../../../base/progress.js";
import { formatDate, someOf } from "../../../base/wording.js";
import type { ObservedNodes } from "../../record/events.js";
import { readObserved } from "../trace/observed-file.js";
import { allSteps } from "./step.js";
import type { Step } from "./step.js";

/** The part from `start` on, for so many seconds, with its times counted from there. */
function slice({ date, spans, counts }: ObservedNodes, start: number, seconds: number): ObservedNodes {
  return {
    date: date && date + start,
    spans: spans
      .map(({ from, to }) => ({ from: Math.max(0, from - start), to: Math.min(seconds, to - start) }))
      .filter(({ from, to }) => from < to),
    counts: counts.map(({ group, points }) => ({
      group,
      points: points
        .filter(([at], index) => at < start + seconds && (points[index + 1]?.[0] ?? Infinity) > start)
        .map(([at, nodes]) => [Math.max(0, at - start), nodes]),
    })),
  };
}

/** The date at which a step's curves begin. */
function dateOf({ replayed, source }: Step): number | undefined {
  const [date, other] = replayed?.dates ?? [];
  if (date !== undefined && other !== undefined)
    throw new InputError(
      `${source}: its curves begin at ${formatDate(date)} and at ${formatDate(other)}, so observed cannot follow both. Give each the same from.`,
    );
  return date;
}

/** Gives each step the real cluster's nodes for its time: by the dates of its curves, or else from the first step on. */
export async function withObserved(
  steps: Step[],
  file: string,
  startAt: number | undefined,
  warn: Progress,
): Promise<Step[]> {
  const whole = await readObserved(file, warn);
  const { date } = whole;
  const dates = date === undefined ? [] : steps.map(dateOf);
  if (date === undefined || dates.every((each) => each === undefined)) {
    if (allSteps(steps).some(({ replayed }) => replayed?.skipsStart))
      warn(`${file}: counts from the first of steps, whatever a curve's from is; give both files dates`);
    const start = date !== undefined && startAt !== undefined ? startAt / 1000 - date : 0;
    // A startAt on another day is only a time of day.
    const observed = slice(whole, Math.abs(start) < (whole.spans.at(-1)?.to ?? 0) ? start : 0, Infinity);
    return steps.map((step, index) => (index === 0 ? { ...step, observed } : step));
  }
  const aligned = steps.map((step, index) => {
    const own = dates[index];
    return own === undefined ? step : { ...step, observed: slice(whole, own - date, step.seconds ?? 0) };
  });
  if (!aligned.some(({ observed }) => observed?.spans.length))
    throw new InputError(
      `${file}: begins at ${formatDate(date)}, and has none of the time of the curves, which begin at ${formatDate(dates.find(Boolean) ?? 0)}. Export both for one span, in UTC.`,
    );
  return aligned;
}

/** Warns of groups that only the model has, or only the cluster. */
export function checkObservedGroups(steps: Step[], ids: Set<string>, source: string, warn: Progress): void {
  const named =
    steps.find(({ observed }) => observed)?.observed?.counts.flatMap(({ group }) => group ?? []) ?? [];
  const foreign = named.filter((group) => !ids.has(group));
  const absent = [...ids].filter((id) => named.length > 0 && !named.includes(id));
  if (foreign[0] !== undefined)
    warn(
      `${source}: the model lacks the groups ${someOf(foreign, 10)}, whose nodes count against it${absent.length > 0 ? `; "${foreign[0]}" may mean "${nearest(foreign[0], absent)}"` : ""}`,
    );
  if (absent.length > 0)
    warn(`${source}: has no row for ${someOf(absent, 10)}, so the cluster is taken to have had no such node`);
}
