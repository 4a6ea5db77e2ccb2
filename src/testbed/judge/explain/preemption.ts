import type { History } from "../history/history.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { createRoomFinder } from "./room.js";
import { shortOn } from "./shortage.js";
import { groupsFitting } from "./trials.js";

const expendablesOn = ({ pods }: NodeLife): PodLife[] => [...pods].filter(({ isExpendable }) => isExpendable);

/** Says why the autoscaler adds no node for a pod that it expects to take the room of others. */
export function preemptionReason(history: History, pod: PodLife): Reason | undefined {
  const { id, shape, nominatedNode, endedAt, bornAt } = pod;
  const { decisions, cloud, cluster, run, now, tuning } = history;
  if (endedAt !== undefined || !run.hasAutoscaler) return undefined;
  if (nominatedNode && !cluster.nodes.get(nominatedNode)?.stopping)
    return passing(
      "preempting",
      `the scheduler keeps room for it on ${nominatedNode}, and has yet to bind it. The autoscaler adds no node for it`,
    );
  if (nominatedNode)
    return passing(
      "preempting",
      `the scheduler keeps room for it on ${nominatedNode}, where it waits for the pods that it preempted to stop. The autoscaler adds no node for it`,
      "Give those pods a shorter terminationGracePeriodSeconds, if that takes too long.",
    );
  if (!shape.neverPreempts) return undefined;
  // Of several such pods, the autoscaler adds nodes for those that the room does not cover.
  const isPassedOver =
    now - bornAt > 2 * tuning.flags.seconds("scan-interval") &&
    decisions.about(`pod/${id}`).at(-1)?.kind !== "refusal" &&
    groupsFitting(history, pod).every((group) => !cloud.instances[group]?.booting);
  if (!isPassedOver) return undefined;
  const isTaken = (node: NodeLife): boolean =>
    shortOn(node, [...expendablesOn(node).map((each) => each.shape), shape]).some((name) => name !== "pods");
  const node = createRoomFinder(history)(pod).find(isTaken);
  return (
    node &&
    lasting(
      "never-preempts",
      `its preemptionPolicy is Never, so it cannot take the room of ${expendablesOn(node)[0]?.id} on ${node.name}. The autoscaler counts that room as free, since that pod is expendable, and so adds no node`,
      "Let its priority class preempt, or lower --expendable-pods-priority-cutoff to the other pod's priority.",
    )
  );
}
