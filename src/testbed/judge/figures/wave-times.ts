import type { Tally } from "../history/tally.js";
import { atLeast, exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";
import type { Direction, Wave } from "./waves.js";

interface Progress {
  seconds: number;
  /** The share was reached, of the nodes that had moved by the wave's end. */
  isReached: boolean;
  /** No more nodes were due. */
  isFinished: boolean;
}

/** Nodes that come between a loss and the load's turn are replacements, and undo no removal. */
function fallenBy({ removals, arrivals }: Tally, { lossAt, turnsAt }: Wave, at: number): number {
  const replacements = Math.max(0, arrivals.at(Math.min(at, turnsAt)) - arrivals.before(lossAt));
  return removals.at(at) - arrivals.at(at) + replacements;
}

/** The empty nodes that a fall never removed: they were there when the load turned, or were lost after its last removal. */
function leftOver(
  { spare, lostSpare, removals }: Tally,
  { from, turnsAt, isMet }: Wave,
): { count: number; until: number } | undefined {
  const removedAt = removals.points({ from, to: turnsAt }).at(-1)?.at ?? from;
  // The step that begins the next wave may change the load in the same instant.
  const there = isMet ? 0 : spare.before(turnsAt);
  const lost = lostSpare.points({ from: removedAt, to: turnsAt }).at(-1) ?? { at: turnsAt, value: 0 };
  const count = there + lost.value - lostSpare.at(removedAt);
  return count > 0 ? { count, until: there > 0 ? turnsAt : lost.at } : undefined;
}

/** Undefined if no node moved that way, and none was due to. */
function progressOf(
  { tally, history }: View,
  wave: Wave,
  direction: Direction,
  percent: number,
): Progress | undefined {
  const points = (direction === "up" ? tally.ready : tally.nodes).points(wave).map(({ at }) => ({
    at,
    value: direction === "up" ? tally.ready.at(at) + tally.losses.at(at) : fallenBy(tally, wave, at),
  }));
  // The largest move in that direction, so that a stray node going the other way first changes nothing.
  let [start, best] = [0, { start: 0, size: 0, endsAt: wave.from }];
  for (const [index, { at, value }] of points.entries()) {
    const base = points[start]?.value ?? 0;
    if (value < base) start = index;
    else if (value - base > best.size) best = { start, size: value - base, endsAt: at };
  }
  const { hasAutoscaler } = history.run;
  const left = direction === "down" && hasAutoscaler ? leftOver(tally, wave) : undefined;
  const base = points[best.start]?.value ?? 0;
  const fallen = points.findLast(({ at }) => at < wave.turnsAt)?.value ?? base;
  const size = Math.max(best.size, left ? fallen - base + left.count : 0);
  const soFar = { seconds: (left?.until ?? wave.turnsAt) - wave.from, isReached: false, isFinished: false };
  const lacksNodes = (time: number): boolean =>
    direction === "up" &&
    (hasAutoscaler
      ? history.cluster.total.pendingNew.before(time) > 0
      : tally.nodes.at(time) > tally.ready.at(time));
  const isOpen = lacksNodes(wave.to) || (best.endsAt <= wave.turnsAt && lacksNodes(wave.turnsAt));
  // Pods that wait for some other group's nodes say nothing of one that stood still.
  if (size === 0) return isOpen && tally === history.cluster.total ? soFar : undefined;
  const reaching = (share: number): { at: number } | undefined =>
    points.slice(best.start).find(({ value }) => value - base >= Math.ceil((size * share) / 100));
  const reached = reaching(percent);
  if (reached) return { seconds: reached.at - wave.from, isReached: true, isFinished: !isOpen };
  // A share that was not reached takes no less than a smaller one that was.
  const { at = wave.from } = reaching(90) ?? reaching(50) ?? {};
  return { ...soFar, seconds: Math.max(soFar.seconds, at - wave.from) };
}

/** The slowest wave's time until a share of its nodes had come or gone. While any is unfinished, that is a lower bound. */
export function slowestWave(view: View, direction: Direction, percent: number): Figure {
  const isUp = direction === "up";
  const waves = view.waves[direction];
  if (waves.length === 0) return unseen(`no step ${isUp ? "raised" : "lowered"} the load`);
  const all = waves.map((wave) => progressOf(view, wave, direction, percent));
  const moving = all.filter((each) => each !== undefined);
  if (moving.length === 0) return unseen(`no node ${isUp ? "came" : "went"}`);
  const slowest = moving.reduce((a, b) => (b.seconds > a.seconds ? b : a));
  if (moving.every(({ isFinished }) => isFinished)) return exactly(slowest.seconds);
  const lack = view.history.run.hasAutoscaler ? "pods still waited for nodes" : "more nodes were due";
  return atLeast(
    slowest.seconds,
    isUp ? lack : "the empty nodes had not gone yet",
    moving.some(({ isReached }) => isReached) && (isUp || all.at(-1)?.isReached !== false),
  );
}
