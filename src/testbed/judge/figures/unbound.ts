import type { History } from "../history/history.js";
import type { PodLife, Tally } from "../history/tally.js";

/** The autoscaler does not look at a pod until it is this old. */
const chanceSeconds = 2;

/** A pod that was made in the run's last moment, or deleted in its own first, says nothing of the autoscaler. */
export const hadChance = ({ bornAt, boundAt, endedAt }: PodLife, now: number): boolean =>
  boundAt !== undefined || (endedAt ?? now) - bornAt >= chanceSeconds;

/** A PodPool's pods name a ConfigMap as their controller, which makes nothing. */
const isRemade = ({ shape: { controller } }: PodLife): boolean =>
  controller !== undefined && controller !== "ConfigMap";

/**
 * Counts the pods that are wanted at the end, and that no controller can make. Those that it has yet to make, as
 * the later pods of a StatefulSet or a Job, do not count.
 */
export function refusedPods({ cluster, statements, now }: History, scope: Tally): number {
  const refusedAt = statements.notes.get("cluster")?.get("controller")?.at ?? -Infinity;
  const workloads = scope === cluster.total ? [...cluster.byWorkload.values()] : [scope];
  return workloads.reduce((sum, { pods, uncreated }) => {
    const last = pods.at(-1);
    const isRefused = last
      ? !isRemade(last) || refusedAt >= last.bornAt - chanceSeconds
      : uncreated.at(now - chanceSeconds) > 0;
    return sum + (isRefused ? uncreated.value : 0);
  }, 0);
}
