import { groupBy } from "../../../base/order.js";
import { keys } from "../../../cloud/config/keys.js";
import { waitingPods } from "../../judge/explain/explain.js";
import { liveNodes } from "../../judge/explain/growth.js";
import { groupsFitting } from "../../judge/explain/trials.js";
import type { History } from "../../judge/history/history.js";
import { isBeingRemoved } from "../../judge/history/removals.js";

export const isRemovingNodes = (history: History): boolean => liveNodes(history).some(isBeingRemoved);

/** Each loop takes any one of a group's nodes as its template. Where they differ, a pod may fit in some loops only. */
function hasPodThatNeedsLuck(history: History): boolean {
  if (history.cluster.total.pending.value === 0) return false;
  const groups = groupBy(liveNodes(history), ({ group }) => group);
  groups.delete(undefined);
  if ([...groups.values()].every((nodes) => nodes.every(({ place }) => place === nodes[0].place)))
    return false;
  const pods = waitingPods(history).filter(({ node, isDaemon }) => !node && !isDaemon);
  return [...groupBy(pods, ({ shape }) => shape).values()].some(
    (alike) => groupsFitting(history, alike[0]).length > 0,
  );
}

/** Whether the autoscaler waits for something by timers of its own, or may decide otherwise with the same cluster. */
export const isUnderWay = (history: History): boolean =>
  Object.keys(history.cloud.instances).length > 0 ||
  liveNodes(history).some(
    ({ isReady, marks, stopping }) => !isReady || keys.lateResources in marks || stopping > 0,
  ) ||
  isRemovingNodes(history) ||
  hasPodThatNeedsLuck(history);
