import { firstWhere } from "../history/level.js";
import type { Level, Span } from "../history/level.js";
import type { Direction, Phase } from "../history/phases.js";
import type { PodLife } from "../history/tally.js";
import { atLeast, exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import { hadChance, refusedPods } from "./unbound.js";
import type { View } from "./view.js";

const words = {
  up: { changed: "raised", moved: "came", unfinished: "pods still needed more nodes" },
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

/** Whether any of these pods, which are in order of birth, came in the span and had no node at its end. */
function waitsPast(pods: PodLife[], { from, to }: Span, setAside: Set<PodLife>): boolean {
  for (let index = firstWhere(pods, ({ bornAt }) => bornAt >= from); index < pods.length; index++) {
    const pod = pods[index] as PodLife;
    if (pod.bornAt >= to) break;
    if ((pod.boundAt ?? pod.endedAt ?? Infinity) >= to && !setAside.has(pod)) return true;
  }
  return false;
}

/** Whether nodes were still due at the span's end. Pods that waited from before the span are not its concern. */
function isUnfinished(view: View, direction: Direction, span: Span): boolean {
  const { history, tally, pods, setAside } = view;
  if (direction === "down") return stillToGo(view, span.to) > 0;
  if (!history.run.hasAutoscaler) return tally.nodes.at(span.to) > tally.ready.at(span.to);
  // Pods that are yet to be made may need nodes in the next phase. At the end, only those that cannot be made are missing.
  const uncreated = span.to === history.now ? refusedPods(history, tally) : tally.uncreated.before(span.to);
  return uncreated > tally.uncreated.before(span.from) || waitsPast(pods, span, setAside);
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
  // The count of a fall includes the nodes that are still to go, so a share that was reached is final.
  const isFinal = reached && (direction === "down" || !isOpen);
  return isFinal ? exactly(seconds) : atLeast(seconds, words[direction].unfinished, reached !== undefined);
}

/** A time in which nodes may move in one direction. With a `problem`, they cannot be timed from any one change of load. */
type Stretch = Span & { problem?: string };

/** Returns a stretch for each change of load in this direction, with the phases after it in which its nodes may still move. */
function stretchesOf(view: View, direction: Direction): Stretch[] {
  const stretches: Stretch[] = [];
  for (const phase of view.phases) {
    const changedAt = phase.stepChanges[direction];
    const disturbance = disturbanceIn(view, phase, direction);
    const last = stretches.at(-1)?.to === phase.from ? stretches.at(-1) : undefined;
    const isUnmet = last !== undefined && !last.problem && isUnfinished(view, direction, last);
    // Waiting pods show that a rise is unmet. Nothing shows at once which nodes a fall will free.
    const mayGoOn = last !== undefined && (direction === "down" || last.problem !== undefined);
    if (last && !disturbance && (isUnmet || (mayGoOn && changedAt === undefined))) {
      last.to = phase.to;
      continue;
    }
    const cutsOffLast = mayGoOn && movesOf(view, direction).growth(last) === 0;
    if (changedAt === undefined && !phase.otherChanges.has(direction) && !cutsOffLast) continue;
    const problem = disturbance && `in the phase "${phase.name}" ${disturbance}`;
    stretches.push({ from: changedAt ?? phase.from, to: phase.to, problem });
  }
  return stretches;
}

/** A pod that never gets a node is in no group, and may have been waiting for any. */
function hasLeftPods(
  { history: { run, cluster, now }, tally, setAside }: View,
  stretches: Stretch[],
): boolean {
  if (tally === cluster.total || !run.hasAutoscaler) return false;
  const unbound = cluster.total.pods
    .filter((pod) => !pod.node && hadChance(pod, now))
    .sort((a, b) => a.bornAt - b.bornAt);
  return stretches.some((stretch) => waitsPast(unbound, stretch, setAside));
}

/** The time of the slowest phase. While any phase is unfinished or could not be timed, that is a lower bound. */
export function scaleTime(view: View, direction: Direction, percent: number): Figure {
  const { changed, moved } = words[direction];
  if (view.phases.every(({ stepChanges }) => stepChanges[direction] === undefined))
    return unseen(`no step ${changed} the load`);
  const stretches = stretchesOf(view, direction);
  const times = stretches.flatMap((stretch) => {
    const time = timeIn(view, stretch, direction, percent);
    return time && stretch.problem ? unseen(stretch.problem) : (time ?? []);
  });
  if (direction === "up" && hasLeftPods(view, stretches)) times.push(unseen("some pods never got a node"));
  const seen = times.filter((time) => time.kind !== "unseen");
  const last = seen.at(-1);
  if (!last) return times[0] ?? unseen(`no node ${moved}`);
  const slowest = seen.reduce((most, { value }) => Math.max(most, value), 0);
  const open = times.find((time) => time.kind !== "value");
  return open ? atLeast(slowest, open.reason, last.kind === "value" || last.standsIn) : exactly(slowest);
}
