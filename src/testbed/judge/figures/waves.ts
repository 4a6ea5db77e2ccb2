import { within } from "../history/level.js";
import type { Span } from "../history/level.js";
import type { View } from "./view.js";

export type Direction = "up" | "down";

export interface Wave extends Span {
  /** When the next wave began, in either direction. */
  turnsAt: number;
}

/** Whether the autoscaler had done all that the load asked since `from`, by the time that it changed at `at`. */
function wasMet({ history }: View, direction: Direction, from: number, at: number): boolean {
  const { pendingNew, nodes, ready, spare, removals } = history.census.total;
  if (!history.run.hasAutoscaler) return false;
  if (direction === "up")
    return (
      pendingNew.before(at) === 0 &&
      pendingNew.changedBefore(at) >= from &&
      nodes.before(at) === ready.before(at)
    );
  return spare.before(at) === 0 && removals.before(at) > removals.before(from);
}

/** New pods that waited less than this, in all, found room without a new node. */
const placingSeconds = 5;

/** The nodes that replace interrupted ones are no part of a rise whose pods had all been placed. */
function endOfRise({ history }: View, { from, to }: Span): number {
  const { pendingNew, interruptions } = history.census.total;
  const later = history.run.hasAutoscaler ? interruptions.points({ from, to }).slice(1) : [];
  return later.find(({ at }) => pendingNew.area({ from: at, to }) < placingSeconds)?.at ?? to;
}

/** A wave begins when the load turns in this direction, or goes on in it after being met. It lasts until the next. */
export function wavesIn(view: View, direction: Direction): Wave[] {
  const changes = within(view.history.loadChanges, view).filter(({ at }) => at < view.to);
  const starts: typeof changes = [];
  for (const change of changes) {
    const last = starts.at(-1);
    if (change.direction !== last?.direction || wasMet(view, last.direction, last.at, change.at))
      starts.push(change);
  }
  return starts
    .map(({ at, direction: own }, place) => ({ from: at, own, turnsAt: starts[place + 1]?.at ?? view.to }))
    .filter(({ own }) => own === direction)
    .map(({ from, turnsAt }, place, all) => {
      const to = all[place + 1]?.from ?? view.to;
      const end = direction === "up" ? endOfRise(view, { from, to }) : to;
      return { from, to: end, turnsAt: Math.min(turnsAt, end) };
    });
}
