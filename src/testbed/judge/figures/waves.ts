import { firstWhere } from "../history/level.js";
import type { Span } from "../history/level.js";
import { Unseen } from "./view.js";
import type { View } from "./view.js";

type Direction = "up" | "down";

interface Wave extends Span {
  /** When the load next went the other way. */
  turnsAt: number;
}

/** A wave begins when the load turns in this direction, and lasts until it does so again. */
function wavesIn({ history, from, to }: View, direction: Direction): Wave[] {
  const changes = history.loadChanges;
  const turns: typeof changes = [];
  let index = firstWhere(changes, ({ at }) => at >= from);
  for (let change = changes[index]; change && change.at < to; change = changes[++index])
    if (change.direction !== turns.at(-1)?.direction) turns.push(change);
  return turns.flatMap(({ at, direction: own }, place) =>
    own === direction
      ? [{ from: at, to: turns[place + 2]?.at ?? to, turnsAt: turns[place + 1]?.at ?? to }]
      : [],
  );
}

/** Undefined if no node moved that way, and null if the move stopped short of the share. */
function secondsInto(
  { tally, history }: View,
  wave: Wave,
  direction: Direction,
  percent: number,
): number | null | undefined {
  const sign = direction === "up" ? 1 : -1;
  const points = tally[direction === "up" ? "ready" : "nodes"]
    .points(wave)
    .map(({ at, value }) => ({ at, value: sign * value }));
  // The largest move in that direction, so that a stray node going the other way first changes nothing.
  let [start, best] = [0, { start: 0, size: 0 }];
  for (const [index, { value }] of points.entries()) {
    const base = points[start]?.value ?? 0;
    if (value < base) start = index;
    else if (value - base > best.size) best = { start, size: value - base };
  }
  const leftOver = direction === "down" && history.run.hasAutoscaler ? tally.spare.at(wave.turnsAt) : 0;
  const base = points[best.start]?.value ?? 0;
  const size = Math.max(best.size, leftOver && -tally.nodes.at(wave.turnsAt) - base + leftOver);
  if (size === 0) return undefined;
  const reached = points
    .slice(best.start)
    .find(({ value }) => value - base >= Math.ceil((size * percent) / 100));
  return reached ? reached.at - wave.from : null;
}

/** The slowest wave's time until a share of its nodes had come or gone. An earlier wave that the next one cut short is left out. */
export function slowestWave(view: View, direction: Direction, percent: number): number | Unseen {
  const waves = wavesIn(view, direction);
  if (waves.length === 0) return new Unseen(`no step ${direction === "up" ? "raised" : "lowered"} the load`);
  const times = waves.map((wave) => secondsInto(view, wave, direction, percent));
  const known = times.filter((time) => typeof time === "number");
  if (times.at(-1) === null || (known.length === 0 && times.includes(null)))
    return new Unseen("the empty nodes had not gone yet");
  return known.length > 0
    ? known.reduce((a, b) => Math.max(a, b))
    : new Unseen(`no node ${direction === "up" ? "came" : "went"}`);
}
