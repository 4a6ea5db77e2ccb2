import type { EventOf } from "../../record/events.js";
import type { History } from "../history/history.js";

/** A controller and the scheduler have done their part within this time. */
const reactionSeconds = 5;

/**
 * The changes of load that can begin or end a wave: each that a step made, and of the others those that may move a
 * node. HPAs and CronJobs make small ones all the time, which would cut every wave short.
 */
export function turnsOfLoad({ loadChanges, census }: History): EventOf<"load">[] {
  const { pending, arrivals, spare, nodes, cpu, memory, runningCpu, runningMemory } = census.total;
  const resources = [
    { requested: runningCpu, allocatable: cpu, peak: 0 },
    { requested: runningMemory, allocatable: memory, peak: 0 },
  ];
  let lookedAt = 0;
  return loadChanges.filter(({ at, direction, isObserved }) => {
    const [from, to] = [at - reactionSeconds, at + reactionSeconds];
    for (const each of resources)
      each.peak = Math.max(each.peak, each.requested.peak({ from: lookedAt, to: at }));
    // Small falls add up, from the most that was requested since the last turn.
    const hasFreed = resources.some(
      ({ requested, allocatable, peak }) => peak - requested.at(to) >= allocatable.at(at) / nodes.at(at) / 2,
    );
    const mayMoveNodes =
      direction === "up"
        ? pending.at(to) > 0 || arrivals.growth({ from: at, to }) > 0
        : hasFreed || spare.at(to) > spare.at(from);
    const isTurn = !isObserved || mayMoveNodes;
    if (isTurn) for (const each of resources) each.peak = 0;
    lookedAt = Math.max(lookedAt, isTurn ? to : at);
    return isTurn;
  });
}
