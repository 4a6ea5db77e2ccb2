import type { EventOf } from "../../record/events.js";
import type { History } from "../history/history.js";
import { within } from "../history/level.js";
import type { Level, Span } from "../history/level.js";

export type Direction = "up" | "down";

export interface Wave extends Span {
  /** When the next wave began, in either direction. */
  turnsAt: number;
  /** Since when replacements may have come in it, or Infinity. */
  lossAt: number;
  /** It ends before the load turns, with nothing left to do. */
  isMet: boolean;
}

/** Whether the autoscaler had done all that the load asked since `from`, by the time that it changed at `at`. */
function wasMet(history: History, direction: Direction, from: number, at: number): boolean {
  const { pendingNew, nodes, ready, spare, removals, lostSpare } = history.cluster.total;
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

/** A change that has moved no node in this time is taken to move none. */
const settlingSeconds = 3600;

/** When, in the span, a rise first had all its nodes. */
function endOfRise({ cluster }: History, span: Span): number | undefined {
  const { pendingNew } = cluster.total;
  const metAt = timesOf([pendingNew], span).find(
    (at) => pendingNew.at(at) === 0 && pendingNew.area({ from: at, to: at + 60 }) < placingSeconds,
  );
  // The watches keep no common order, so the last node may be seen Ready just after its pod is seen bound.
  return metAt !== undefined && metAt > span.from ? metAt + 1 : metAt;
}

/** When, in the span, a fall that last deepened at `since` first had no node left to go. */
function endOfFall({ cluster }: History, span: Span, since: number): number | undefined {
  const { spare, unneeded, removals } = cluster.total;
  const settledAt = Math.max(span.from, since + settlingSeconds);
  const hasBegun = (to: number): boolean =>
    removals.growth({ from: since, to }) > 0 || spare.area({ from: since, to }) > 0 || to >= settledAt;
  return [...timesOf([spare, unneeded], span), settledAt]
    .sort((a, b) => a - b)
    .find((at) => spare.at(at) + unneeded.at(at) === 0 && hasBegun(at));
}

/** The span's start if an earlier loss may still bring replacements, and otherwise its first notice or loss. */
function firstLoss({ cluster }: History, span: Span): number {
  const { interruptions, losses, pending, pendingNew } = cluster.total;
  const { from } = span;
  const isRecent = losses.growth({ from: from - settlingSeconds, to: from }) > 0;
  if (isRecent || (losses.at(from) > 0 && pending.at(from) > pendingNew.at(from))) return from;
  return Math.min(...[interruptions, losses].map((level) => level.points(span)[1]?.at ?? Infinity));
}

/** After a loss a wave ends as soon as it is met, since replacements come and go for reasons of their own. */
function cutShort(
  history: History,
  direction: Direction,
  wave: Span & { turnsAt: number; notedAt: number },
): Wave {
  const { from, to, turnsAt, notedAt } = wave;
  const lossAt = firstLoss(history, wave);
  if (lossAt === Infinity) return { from, to, turnsAt, lossAt, isMet: false };
  const demand = history.cluster.total[direction === "up" ? "raised" : "lowered"];
  // A ramp is noted only as it begins. In older logs a change from outside is noted just after it is seen, and may be the next wave.
  const since = Math.max(notedAt, demand.changedBefore(turnsAt - 1));
  const after = { from: Math.max(lossAt, since), to };
  let end: number | undefined = Math.max(lossAt, since + settlingSeconds);
  if (history.run.hasAutoscaler)
    end = direction === "up" ? endOfRise(history, after) : endOfFall(history, after, since);
  end = Math.min(to, end ?? to);
  return { from, to: end, turnsAt: Math.min(turnsAt, end), lossAt, isMet: end < turnsAt };
}

/** A wave begins when the load turns, or goes on after being met. It lasts until the next in its direction. */
export function findWaves(
  history: History,
  changes: EventOf<"load">[],
  span: Span,
): Record<Direction, Wave[]> {
  const starts: { from: number; notedAt: number; own: Direction }[] = [];
  for (const { at, direction: own } of within(changes, span)) {
    if (at >= span.to) break;
    const last = starts.at(-1);
    if (own === last?.own && !wasMet(history, own, last.from, at)) last.notedAt = at;
    else starts.push({ from: at, notedAt: at, own });
  }
  const turns = starts.map((start, place) => ({ ...start, turnsAt: starts[place + 1]?.from ?? span.to }));
  const wavesOf = (direction: Direction): Wave[] =>
    turns
      .filter(({ own }) => own === direction)
      .map((start, place, all) =>
        cutShort(history, direction, { ...start, to: all[place + 1]?.from ?? span.to }),
      );
  return { up: wavesOf("up"), down: wavesOf("down") };
}
