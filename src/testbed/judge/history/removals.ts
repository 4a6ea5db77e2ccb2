import type { Delay } from "../../../cloud/config/simulation.js";
import type { History } from "./history.js";
import type { Span } from "./level.js";
import { deletionTaint } from "./tally.js";
import type { NodeLife } from "./tally.js";

/** The autoscaler taints a node before it drains or deletes it, and lifts the taint if that fails. */
export const isBeingRemoved = ({ taints }: NodeLife): boolean => taints.includes(deletionTaint);

/** A restarted autoscaler also lifts the taint from a node that the provider is still deleting. */
function wasBeingDeleted({ decisions, troubles, cluster }: History, node: NodeLife): boolean {
  const { name, group = "", goneAt = Infinity } = node;
  const last = decisions
    .about(`node/${name}`)
    .findLast(({ kind }) => kind === "scale-down" || kind === "failed-removal");
  if (last?.kind !== "scale-down") return false;
  const delay = (cluster.groups.get(group)?.behaviour.deleteDelay ?? 0) as Delay;
  const longestMs = typeof delay === "number" ? delay : Math.max(...Object.values(delay));
  return troubles.restarts.some(
    ({ since, at }) => at >= last.at && since <= goneAt && goneAt <= at + longestMs / 1000,
  );
}

/** The nodes that the autoscaler removed in the span, as the cluster shows. Its decisions also count tries that failed. */
export const removedIn = (history: History, { from, to }: Span): NodeLife[] =>
  [...history.cluster.nodes.values()].filter(
    (node) =>
      node.goneAt !== undefined &&
      node.goneAt >= from &&
      node.goneAt <= to &&
      (isBeingRemoved(node) || wasBeingDeleted(history, node)),
  );
