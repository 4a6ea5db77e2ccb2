import type { EventOf } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { Tally } from "../history/tally.js";

/** A controller and the scheduler have done their part within this time. */
const reactionSeconds = 5;

function needsNodes(own: Tally, { pending, arrivals, spare }: Tally, at: number): boolean {
  const to = at + reactionSeconds;
  // Its pods may have pushed others off their nodes, or have got nodes that take no time to boot.
  const hasStirred =
    pending.before(at) === 0 && (pending.at(to) > 0 || arrivals.growth({ from: at, to }) > 0);
  const tookLastEmpty = spare.before(at) > 0 && spare.at(to) + pending.at(to) === 0;
  return own.pendingNew.at(to) > 0 || hasStirred || tookLastEmpty;
}

/** Of an average node, the share that one of a workload's pods takes. */
function shareOfNode({ pods }: Tally, total: Tally, at: number): number {
  const requests = pods.at(-1)?.shape.requests ?? {};
  const shareOf = (name: "cpu" | "memory"): number =>
    ((requests[name] ?? 0) * total.nodes.at(at)) / total[name].at(at) || 0;
  return Math.max(shareOf("cpu"), shareOf("memory"));
}

/**
 * The changes of load that can begin or end a wave: each that a step made, and of the others those that may move a
 * node. HPAs and CronJobs make small ones all the time, which would cut every wave short.
 */
export function turnsOfLoad({ loadChanges, cluster: { total, byWorkload } }: History): EventOf<"load">[] {
  /** By workload, the pods that found room on the nodes that were there. Their end frees none. */
  const guests = new Map<string, number>();
  let freedNodes = 0;

  function isTurn({ at, direction, seen }: EventOf<"load">): boolean {
    const own = seen && byWorkload.get(seen.workload);
    if (!own) return true;
    const [{ workload, pods }, before] = [seen, guests.get(seen.workload) ?? 0];
    if (direction === "up") {
      if (needsNodes(own, total, at)) return true;
      guests.set(workload, before + pods);
      return false;
    }
    guests.set(workload, Math.max(0, before - pods));
    const around = { from: at - reactionSeconds, to: at + reactionSeconds };
    // While new pods wait, they take the room.
    if (pods <= before || total.pendingNew.at(around.to) > 0) return false;
    freedNodes += (pods - before) * shareOfNode(own, total, at);
    return freedNodes >= 0.5 || own.emptied.growth(around) > 0;
  }

  return loadChanges.filter((change) => {
    if (!isTurn(change)) return false;
    freedNodes = 0;
    return true;
  });
}
