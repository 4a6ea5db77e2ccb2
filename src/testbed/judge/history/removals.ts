import type { History } from "./history.js";
import type { Span } from "./level.js";
import { deletionTaint } from "./tally.js";
import type { NodeLife } from "./tally.js";

/** The autoscaler taints a node before it drains or deletes it, and lifts the taint if that fails. */
export const isBeingRemoved = ({ taints }: NodeLife): boolean => taints.includes(deletionTaint);

/** A restarted autoscaler also lifts the taint from a node that the provider is still deleting. */
function wasDecidedOn({ decisions }: History, { name, wasInterrupted }: NodeLife): boolean {
  const last = decisions
    .about(`node/${name}`)
    .findLast(({ kind }) => kind === "scale-down" || kind === "failed-removal");
  return last?.kind === "scale-down" && !wasInterrupted;
}

/** The nodes that the autoscaler removed in the span, as the cluster shows. Its decisions also count tries that failed. */
export const removedIn = (history: History, { from, to }: Span): NodeLife[] =>
  [...history.census.nodes.values()].filter(
    (node) =>
      node.goneAt !== undefined &&
      node.goneAt >= from &&
      node.goneAt <= to &&
      (isBeingRemoved(node) || wasDecidedOn(history, node)),
  );
