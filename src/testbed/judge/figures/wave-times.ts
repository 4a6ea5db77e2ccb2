import { atLeast, exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";
import { wavesIn } from "./waves.js";
import type { Direction, Wave } from "./waves.js";

interface Progress {
  seconds: number;
  /** The share was reached, of the nodes that had moved by the wave's end. */
  isReached: boolean;
  /** No more nodes were due. */
  isFinished: boolean;
}

/** Undefined if no node moved that way, and none was due to. */
function progressOf(
  { tally, history }: View,
  wave: Wave,
  direction: Direction,
  percent: number,
): Progress | undefined {
  const sign = direction === "up" ? 1 : -1;
  const points = tally[direction === "up" ? "ready" : "kept"]
    .points(wave)
    .map(({ at, value }) => ({ at, value: sign * value }));
  // The largest move in that direction, so that a stray node going the other way first changes nothing.
  let [start, best] = [0, { start: 0, size: 0, endsAt: wave.from }];
  for (const [index, { at, value }] of points.entries()) {
    const base = points[start]?.value ?? 0;
    if (value < base) start = index;
    else if (value - base > best.size) best = { start, size: value - base, endsAt: at };
  }
  const { hasAutoscaler } = history.run;
  // The step that begins the next wave may change the load in the same instant.
  const leftOver = direction === "down" && hasAutoscaler ? tally.spare.before(wave.turnsAt) : 0;
  const base = points[best.start]?.value ?? 0;
  const size = Math.max(best.size, leftOver && -tally.kept.before(wave.turnsAt) - base + leftOver);
  const soFar = { seconds: wave.turnsAt - wave.from, isReached: false, isFinished: false };
  const lacksNodes = (time: number): boolean =>
    direction === "up" &&
    (hasAutoscaler
      ? history.census.total.pendingNew.before(time) > 0
      : tally.nodes.at(time) > tally.ready.at(time));
  const isOpen = lacksNodes(wave.to) || (best.endsAt <= wave.turnsAt && lacksNodes(wave.turnsAt));
  // Pods that wait for some other group's nodes say nothing of one that stood still.
  if (size === 0) return isOpen && tally === history.census.total ? soFar : undefined;
  const reached = points
    .slice(best.start)
    .find(({ value }) => value - base >= Math.ceil((size * percent) / 100));
  return reached ? { seconds: reached.at - wave.from, isReached: true, isFinished: !isOpen } : soFar;
}

/** The slowest wave's time until a share of its nodes had come or gone. While any is unfinished, that is a lower bound. */
export function slowestWave(view: View, direction: Direction, percent: number): Figure {
  const isUp = direction === "up";
  const waves = wavesIn(view, direction);
  if (waves.length === 0) return unseen(`no step ${isUp ? "raised" : "lowered"} the load`);
  const all = waves.map((wave) => progressOf(view, wave, direction, percent));
  const moving = all.filter((each) => each !== undefined);
  if (moving.length === 0) return unseen(`no node ${isUp ? "came" : "went"}`);
  const slowest = moving.reduce((a, b) => (b.seconds > a.seconds ? b : a));
  if (moving.every(({ isFinished }) => isFinished)) return exactly(slowest.seconds);
  return atLeast(
    slowest.seconds,
    isUp ? "more nodes were due" : "the empty nodes had not gone yet",
    moving.some(({ isReached }) => isReached) && (isUp || all.at(-1)?.isReached !== false),
  );
}
