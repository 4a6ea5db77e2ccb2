import { sameWithinSeconds } from "../history/decisions.js";
import type { Decision, Entry } from "../history/decisions.js";
import type { History } from "../history/history.js";
import { entryOf } from "../history/tallies.js";
import type { PodShape } from "../../record/events.js";
import { groupsFitting } from "./trials.js";

/** Gives the first later scale-up of another group that can have been for the pods of a failed one. */
export type FallbackFinder = (failure: Decision) => Entry | undefined;

const workloadsOf = (entry: Entry | undefined): Set<string | undefined> =>
  new Set([...(entry?.pods ?? [])].map(({ workload }) => workload));

/** Works each failure and each kind of pod out once, for the history as it is now. */
export function createFallbackFinder(history: History): FallbackFinder {
  const ups = history.decisions.entries.filter(({ kind }) => kind === "scale-up");
  const fitting = new Map<PodShape, string[]>();
  const found = new Map<Decision, { fallback: Entry | undefined }>();

  /** By group, until when some pod that waited for the failed group could have used that one too. */
  function needsAfter({ group = "", at }: Decision): Map<string, number> {
    const needs = new Map<string, number>();
    for (const pod of history.cluster.total.pods) {
      const until = pod.boundAt ?? pod.endedAt ?? Infinity;
      if (pod.bornAt > at || until < at) continue;
      const groups = entryOf(fitting, pod.shape, () => groupsFitting(history, pod));
      if (groups.includes(group))
        for (const each of groups) needs.set(each, Math.max(until, needs.get(each) ?? until));
    }
    return needs;
  }

  function find(failure: Decision): Entry | undefined {
    const { group, at } = failure;
    const served = workloadsOf(ups.findLast((each) => each.group === group && each.at <= at));
    let needs: Map<string, number> | undefined;
    return ups.find((each) => {
      if (each.group === group || each.at < at) return false;
      if (served.size > 0 && each.pods.size > 0)
        return [...workloadsOf(each)].some((workload) => served.has(workload));
      // The autoscaler does not always tell the pods.
      if (each.at - at > sameWithinSeconds * history.run.speed) return false;
      needs ??= needsAfter(failure);
      return each.at <= (needs.get(each.group ?? "") ?? -Infinity);
    });
  }

  return (failure) => entryOf(found, failure, () => ({ fallback: find(failure) })).fallback;
}
