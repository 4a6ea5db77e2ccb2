import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { sameWithinSeconds } from "../history/decisions.js";
import type { Decision, Entry } from "../history/decisions.js";
import type { History } from "../history/history.js";
import { entryOf } from "../history/tallies.js";
import type { PodShape } from "../../record/events.js";
import { groupsFitting } from "./trials.js";

/** Gives the later scale-ups of other groups that can have been for the pods of a failed one. */
export type FallbackFinder = (failure: Decision) => Entry[];

const workloadsOf = (entry: Entry | undefined): Set<string | undefined> =>
  new Set([...(entry?.pods ?? [])].map(({ workload }) => workload));

/** Works each failure and each kind of pod out once, for the history as it is now. */
export function createFallbackFinder(history: History): FallbackFinder {
  const ups = history.decisions.entries.filter(({ kind }) => kind === "scale-up");
  const fitting = new Map<PodShape, string[]>();
  const found = new Map<Decision, Entry[]>();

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

  function find(failure: Decision): Entry[] {
    const { group, at } = failure;
    const served = workloadsOf(ups.findLast((each) => each.group === group && each.at <= at));
    let needs: Map<string, number> | undefined;
    const isNeeded = (each: Entry): boolean =>
      each.at <= ((needs ??= needsAfter(failure)).get(each.group ?? "") ?? -Infinity);
    const later = ups.filter((each) => each.group !== group && each.at >= at);
    const first = later.find((each) => {
      if (served.size > 0 && each.pods.size > 0)
        return [...workloadsOf(each)].some((workload) => served.has(workload));
      // The autoscaler does not always tell the pods.
      return each.at - at <= sameWithinSeconds * history.run.speed && isNeeded(each);
    });
    return first
      ? [first, ...later.filter((each) => each !== first && each.at >= first.at && isNeeded(each))]
      : [];
  }

  return (failure) => entryOf(found, failure, () => find(failure));
}

/** Returns by group how many of the nodes that these scale-ups asked for have come, the most first. */
export function nodesThatCame(
  { cluster, decisions }: History,
  ups: Entry[],
): { group: string; nodes: number }[] {
  return [...groupBy(ups, ({ group = "" }) => group)]
    .map(([group, own]) => {
      const lastAt = own.at(-1)?.at ?? 0;
      const nextAt =
        decisions.about(`group/${group}`).find(({ kind, at }) => kind === "scale-up" && at > lastAt)?.at ??
        Infinity;
      // The autoscaler tells of a scale-up as it calls the provider, and the two reach a run in either order.
      const came = [...cluster.nodes.values()].filter(
        ({ group: id, bornAt, launchedAt = bornAt }) =>
          id === group && launchedAt >= own[0].at - 1 && launchedAt < nextAt - 1,
      );
      return {
        group,
        nodes: Math.min(
          came.length,
          sumOf(own, ({ count = 1 }) => count),
        ),
      };
    })
    .sort((a, b) => b.nodes - a.nodes);
}
