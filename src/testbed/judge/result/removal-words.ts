import { sumOf } from "../../../base/sum.js";
import { allOf, plural } from "../../../base/wording.js";
import type { Decision } from "../history/decisions.js";
import type { History } from "../history/history.js";
import { isBeingRemoved, removedIn } from "../history/removals.js";

/** What came of the autoscaler's tries to remove nodes. `decisions` are those from that time on. */
export function describeRemovals(history: History, decisions: Decision[], from: number): string[] {
  const removed = removedIn(history, { from, to: Infinity }).length;
  const underWay = [...history.cluster.nodes.values()].filter(
    (node) => node.goneAt === undefined && isBeingRemoved(node),
  ).length;
  const failures = decisions.filter(({ kind }) => kind === "failed-removal");
  const evicted = sumOf(
    decisions.filter(({ kind, reason }) => kind === "eviction" && reason !== "Interrupted"),
    ({ count = 0 }) => count,
  );
  if (removed + underWay + failures.length === 0) return [];
  const done = [
    `removed ${removed > 0 ? plural(removed, "node") : "no node"}`,
    underWay > 0 && `was still removing ${underWay}`,
    evicted > 0 && `evicted ${plural(evicted, "pod")} for that`,
  ];
  const outcome = `The autoscaler ${allOf(done.filter((part) => part !== false))}.`;
  const last = failures.at(-1)?.message.replace(/\.$/, "");
  return last
    ? [outcome, `${plural(failures.length, "attempt")} to remove a node failed. In the last, ${last}.`]
    : [outcome];
}
