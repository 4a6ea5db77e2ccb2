import type { GroupFacts, PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import type { Misfit } from "./fit.js";
import { misfitsOnNew } from "./new-node.js";
import type { NodeKind } from "./new-node.js";

/** Once a node has been Ready for this long, the autoscaler plans with it, and remembers it until it restarts. */
const trustedAfterSeconds = 60;

export const mendTemplate =
  "Make the template match the nodes: in a cloud by the group's tags or annotations, and here by its advertised.";

export const inWords = (misfits: Misfit[]): string => misfits.map(({ text }) => text).join(", and ");

/** Returns the group's template if that differs from its nodes, and the autoscaler has no node to go by instead. */
export function templateInUse(history: History, group: GroupFacts, at = history.now): NodeKind | undefined {
  if (!group.advertised) return undefined;
  const startedAt = history.troubles.restarts.findLast((each) => each.at <= at)?.at ?? -Infinity;
  const hasModel = [...history.cluster.nodes.values()].some(
    ({ group: id, readyAt = Infinity, goneAt = Infinity }) =>
      id === group.id && goneAt > startedAt && readyAt + trustedAfterSeconds < Math.min(at, goneAt),
  );
  return hasModel ? undefined : group.advertised;
}

/** Says why the autoscaler passes over a group whose nodes would fit the pod. */
export function passedOverReason(history: History, shape: PodShape, group: GroupFacts): Reason | undefined {
  const template = templateInUse(history, group);
  const misfits = template ? misfitsOnNew(history, shape, template) : [];
  if (misfits.length === 0) return undefined;
  const message = `a node of ${group.id} would fit it, but the autoscaler knows the group only by its template, which does not: ${inWords(misfits)}`;
  const hasNode =
    history.cluster.byGroup.get(group.id)?.nodes.value || history.cloud.instances[group.id]?.booting;
  return hasNode
    ? passing("template-differs", `${message}. That ends when one of its nodes has been Ready for a minute`)
    : lasting("template-differs", message, `${mendTemplate} Or give the group a min-count of 1.`);
}
