import { within } from "../history/level.js";
import type { Level, Span } from "../history/level.js";
import type { View } from "./view.js";

export type Direction = "up" | "down";

export interface Wave extends Span {
  /** When the next wave began, in either direction. */
  turnsAt: number;
  /** When a node was first lost or given notice, or Infinity. */
  lossAt: number;
}

/** Whether the autoscaler had done all that the load asked since `from`, by the time that it changed at `at`. */
function wasMet({ history }: View, direction: Direction, from: number, at: number): boolean {
  const { pendingNew, nodes, ready, spare, removals, lostSpare } = history.census.total;
  if (!history.run.hasAutoscaler) return false;
  if (direction === "up")
    return (
      pendingNew.before(at) === 0 &&
      pendingNew.changedBefore(at) >= from &&
      nodes.before(at) === ready.before(at)
    );
  return spare.before(at) === 0 && [removals, lostSpare].some((gone) => gone.before(at) > gone.before(from));
}

const timesOf = (levels: Level[], span: Span): number[] =>
  levels.flatMap((level) => level.points(span).map(({ at }) => at)).sort((a, b) => a - b);

/** New pods that waited less than this in a minute, in all, found room without a new node. */
const placingSeconds = 5;

/** When, in the span, a rise first had all its nodes. */
function endOfRise({ history }: View, span: Span): number | undefined {
  const { pendingNew, nodes, ready } = history.census.total;
  const isMet = (at: number): boolean =>
    history.run.hasAutoscaler
      ? pendingNew.at(at) === 0 && pendingNew.area({ from: at, to: at + 60 }) < placingSeconds
      : nodes.at(at) === ready.at(at);
  const metAt = timesOf([history.run.hasAutoscaler ? pendingNew : ready], span).find(isMet);
  // The watches keep no common order, so the last node may be seen Ready just after its pod is seen bound.
  return metAt !== undefined && metAt > span.from ? metAt + 1 : metAt;
}

/** A fall that has freed no node in this time is taken to free none. */
const freeingSeconds = 3600;

/** When, in the span, a fall that last deepened at `since` first had no node left to go. */
function endOfFall({ history }: View, span: Span, since: number): number | undefined {
  const { spare, unneeded, removals } = history.census.total;
  const hasBegun = (to: number): boolean =>
    removals.growth({ from: since, to }) > 0 ||
    spare.area({ from: since, to }) > 0 ||
    to - since >= freeingSeconds;
  return timesOf([spare, unneeded], span).find((at) => spare.at(at) + unneeded.at(at) === 0 && hasBegun(at));
}

/**
 * A wave begins when the load turns in this direction, or goes on in it after being met. It lasts until the next.
 * After a loss it ends as soon as it is met, since replacements come and go for reasons of their own.
 */
export function wavesIn(view: View, direction: Direction): Wave[] {
  const { interruptions, losses } = view.history.census.total;
  const starts: { from: number; changedAt: number; own: Direction }[] = [];
  for (const { at, direction: own } of within(view.history.loadChanges, view)) {
    if (at >= view.to) break;
    const last = starts.at(-1);
    if (own === last?.own && !wasMet(view, own, last.from, at)) last.changedAt = at;
    else starts.push({ from: at, changedAt: at, own });
  }
  return starts
    .map((start, place) => ({ ...start, turnsAt: starts[place + 1]?.from ?? view.to }))
    .filter(({ own }) => own === direction)
    .map(({ from, changedAt, turnsAt }, place, all) => {
      const next = all[place + 1]?.from ?? view.to;
      const lossAt = Math.min(
        ...[interruptions, losses].map((level) => level.points({ from, to: next })[1]?.at ?? Infinity),
      );
      if (lossAt === Infinity) return { from, to: next, turnsAt, lossAt };
      const after = { from: Math.max(lossAt, changedAt), to: next };
      const end = direction === "up" ? endOfRise(view, after) : endOfFall(view, after, changedAt);
      const to = Math.min(next, end ?? next);
      return { from, to, turnsAt: Math.min(turnsAt, to), lossAt };
    });
}
