import { groupBy } from "../../../base/order.js";
import { sameWithinSeconds } from "../history/decisions.js";
import type { Decision, Entry } from "../history/decisions.js";
import type { History } from "../history/history.js";
import { groupsFitting } from "./scale-up.js";

const workloadsOf = (entry: Entry | undefined): Set<string | undefined> =>
  new Set([...(entry?.pods ?? [])].map(({ workload }) => workload));

/** Whether some pod that waited from the failure until the scale-up fits both of their groups. */
function isSharedNeed(history: History, failure: Decision, up: Entry): boolean {
  const waiting = history.census.total.pods.filter(
    ({ bornAt, boundAt, endedAt }) => bornAt <= failure.at && (boundAt ?? endedAt ?? Infinity) >= up.at,
  );
  return [...groupBy(waiting, ({ shape }) => shape).values()].some(([pod]) => {
    const fitting = groupsFitting(history, pod);
    return [failure.group, up.group].every((group = "") => fitting.includes(group));
  });
}

/** The first later scale-up of another group that can have been for the same pods. */
export function fallbackAfter(history: History, failure: Decision): Entry | undefined {
  const { group, at } = failure;
  const ups = history.decisions.entries.filter(({ kind }) => kind === "scale-up");
  const served = workloadsOf(ups.findLast((each) => each.group === group && each.at <= at));
  return ups.find((each) => {
    if (each.group === group || each.at < at) return false;
    // The autoscaler does not always tell the pods.
    if (served.size === 0 || each.pods.size === 0)
      return each.at - at <= sameWithinSeconds * history.run.speed && isSharedNeed(history, failure, each);
    return [...workloadsOf(each)].some((workload) => served.has(workload));
  });
}
