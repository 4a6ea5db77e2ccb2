import type { GroupFacts, PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import type { Misfit } from "./fit.js";
import { fitsNodes, misfitsOnNew } from "./new-node.js";
import type { NodeKind } from "./new-node.js";

/** Once a node has been Ready for this long, the autoscaler plans with it, and remembers it until it restarts. */
const trustedAfterSeconds = 60;

export const mendTemplate =
  "Make the template match the nodes: in a cloud, by the group's tags or annotations; in this simulation, by the group's key advertised.";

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
  const message = `a node of ${group.id} would fit it, but the autoscaler has no node to go by, and the group's template does not fit it: ${inWords(misfits)}`;
  const hasNode =
    history.cluster.byGroup.get(group.id)?.nodes.value || history.cloud.instances[group.id]?.booting;
  return hasNode
    ? passing("template-differs", `${message}. That ends when one of its nodes has been Ready for a minute`)
    : lasting("template-differs", message, `${mendTemplate} Or give the group a min-count of 1.`);
}

/** Tells of each group whose template fits a pod that its nodes do not. */
export function falsePromiseReasons(history: History, shape: PodShape): Reason[] {
  return [...history.cluster.groups.values()].flatMap((group) =>
    group.advertised &&
    misfitsOnNew(history, shape, group.advertised).length === 0 &&
    !fitsNodes(history, shape, group)
      ? passing(
          "template-misled",
          `the template of ${group.id} fits it, but that group's nodes do not: ${inWords(misfitsOnNew(history, shape, group))}`,
          "Give the nodes what their template promises, or take that out of the template.",
        )
      : [],
  );
}

/** Says so if the group in which a pod ran at last had a template that did not fit it when it came. */
export function earlierTemplateReasons(history: History, { shape, bornAt, node }: PodLife): Reason[] {
  const { groups = [] } = history.cluster.groupChanges.findLast(({ at }) => at <= bornAt) ?? {};
  const group = groups.find(({ id }) => id === node?.group);
  const template = group && templateInUse(history, group, bornAt);
  const misfits = template ? misfitsOnNew(history, shape, template) : [];
  return misfits.length > 0
    ? [
        passing(
          "template-differs",
          `at first the autoscaler passed over ${group?.id}, as the group's template did not fit it: ${inWords(misfits)}`,
          mendTemplate,
        ),
      ]
    : [];
}
