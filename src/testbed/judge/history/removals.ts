import type { History } from "./history.js";
import type { Span } from "./level.js";
import { deletionTaint } from "./tally.js";
import type { NodeLife } from "./tally.js";

/** The autoscaler taints a node before it drains or deletes it, and lifts the taint if that fails. */
export const isBeingRemoved = ({ taints }: NodeLife): boolean => taints.includes(deletionTaint);

/** The nodes that the autoscaler removed in the span, as the cluster shows. Its decisions also count tries that failed. */
export const removedIn = ({ census }: History, { from, to }: Span): NodeLife[] =>
  [...census.nodes.values()].filter(
    (node) => node.goneAt !== undefined && node.goneAt >= from && node.goneAt <= to && isBeingRemoved(node),
  );
