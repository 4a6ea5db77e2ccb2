import { firstWhere } from "../history/level.js";
import type { Level, Span } from "../history/level.js";
import type { Direction, Phase } from "../history/phases.js";
import { atLeast, exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import type { View } from "./view.js";

const words = {
  up: { changed: "raised", moved: "came", unfinished: "more nodes were due" },
  down: { changed: "lowered", moved: "went", unfinished: "the empty nodes had not gone yet" },
};

/** The counter of the nodes that have moved in this direction. */
const movesOf = ({ tally }: View, direction: Direction): Level =>
  direction === "up" ? tally.becameReady : tally.removals;

/** Returns what else moved nodes in the phase, so that those of its step cannot be told apart. */
function disturbanceIn({ history }: View, phase: Phase, direction: Direction): string | undefined {
  const { interruptions, losses } = history.cluster.total;
  if (phase.stepChanges[direction === "up" ? "down" : "up"] !== undefined) return "the load also turned";
  if (phase.otherChanges.has(direction))
    return `something other than a step ${words[direction].changed} the load`;
  const isInterrupted = [interruptions, losses].some(
    (level) => level.before(phase.to) > level.before(phase.from),
  );
  return isInterrupted ? "nodes were interrupted" : undefined;
}

/** Returns the empty nodes above their group's minimum, as they were before any step that begins at that very time. */
function stillToGo({ tally: { emptyAboveMin, removals }, history }: View, at: number): number {
  const justGone = removals.at(at) - removals.before(at);
  return history.run.hasAutoscaler ? Math.max(0, emptyAboveMin.before(at) - justGone) : 0;
}

/** Whether nodes were still due at the span's end. Pods that waited from before the span are not its concern. */
function isUnfinished(view: View, direction: Direction, { from, to }: Span): boolean {
  const { history, tally, pods } = view;
  if (direction === "down") return stillToGo(view, to) > 0;
  if (!history.run.hasAutoscaler) return tally.nodes.at(to) > tally.ready.at(to);
  if (tally.uncreated.before(to) > tally.uncreated.before(from)) return true;
  const born = pods.slice(
    firstWhere(pods, ({ bornAt }) => bornAt >= from),
    firstWhere(pods, ({ bornAt }) => bornAt >= to),
  );
  return born.some(
    ({ isReplacement, boundAt, endedAt }) => !isReplacement && (boundAt ?? endedAt ?? Infinity) >= to,
  );
}

/** Returns the time until that share of the span's nodes had moved, or nothing if none moved and none was due to. */
function timeIn(view: View, span: Span, direction: Direction, percent: number): Figure | undefined {
  const moves = movesOf(view, direction);
  const isOpen = isUnfinished(view, direction, span);
  const count = moves.growth(span) + (direction === "down" ? stillToGo(view, span.to) : 0);
  if (count === 0 && !isOpen) return undefined;
  const goal = moves.at(span.from) + Math.max(1, Math.ceil((count * percent) / 100));
  const reached = moves.points(span).find(({ value }) => value >= goal);
  const seconds = (reached?.at ?? span.to) - span.from;
  // A pod that never gets a node is in no group, and may be waiting for this one.
  const { pendingNew } = view.history.cluster.total;
  const mayGrow =
    isOpen || (view.history.run.hasAutoscaler && pendingNew.before(span.to) > pendingNew.before(span.from));
  // The count of a fall includes the nodes that are still to go, so a share that was reached is final.
  const isFinal = reached && (direction === "down" || !mayGrow);
  return isFinal ? exactly(seconds) : atLeast(seconds, words[direction].unfinished, reached !== undefined);
}

/** A time in which nodes may move in one direction. With a `problem`, they cannot be timed from any one change of load. */
type Stretch = Span & { problem?: string };

/** Returns a stretch for each change of load in this direction. It takes in the phases after it that change nothing. */
function stretchesOf(view: View, direction: Direction): Stretch[] {
  const stretches: Stretch[] = [];
  for (const phase of view.phases) {
    const changedAt = phase.stepChanges[direction];
    const disturbance = disturbanceIn(view, phase, direction);
    const last = stretches.at(-1)?.to === phase.from ? stretches.at(-1) : undefined;
    const isTiming = last !== undefined && !last.problem;
    // A change that comes before the last has been met is timed with it, as their nodes cannot be told apart.
    if (
      last &&
      !disturbance &&
      (changedAt === undefined || (isTiming && isUnfinished(view, direction, last)))
    )
      last.to = phase.to;
    else if (
      changedAt !== undefined ||
      phase.otherChanges.has(direction) ||
      // The nodes of a change that has moved none yet may move in this phase.
      (isTiming && movesOf(view, direction).growth(last) === 0)
    )
      stretches.push({
        from: changedAt ?? phase.from,
        to: phase.to,
        problem: disturbance && `in the phase "${phase.name}" ${disturbance}`,
      });
  }
  return stretches;
}

/** The time of the slowest phase. While any phase is unfinished or could not be timed, that is a lower bound. */
export function scaleTime(view: View, direction: Direction, percent: number): Figure {
  const { changed, moved } = words[direction];
  if (view.phases.every(({ stepChanges }) => stepChanges[direction] === undefined))
    return unseen(`no step ${changed} the load`);
  const times = stretchesOf(view, direction).flatMap((stretch) => {
    const time = timeIn(view, stretch, direction, percent);
    return time && stretch.problem ? unseen(stretch.problem) : (time ?? []);
  });
  const seen = times.filter((time) => time.kind !== "unseen");
  const last = seen.at(-1);
  if (!last) return times[0] ?? unseen(`no node ${moved}`);
  const slowest = seen.reduce((most, { value }) => Math.max(most, value), 0);
  const open = times.find((time) => time.kind !== "value");
  return open ? atLeast(slowest, open.reason, last.kind === "value" || last.standsIn) : exactly(slowest);
}
