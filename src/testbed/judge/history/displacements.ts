import { entryOf } from "./tallies.js";
import type { NodeLife, PodLife } from "./tally.js";

/** Marks the pod as down for the loss of that node, with any replacements that it has already. */
function blame(pod: PodLife, lostNode: NodeLife): void {
  pod.lostNode = lostNode;
  for (let next = pod.successor; next; next = next.runningAt === undefined ? next.successor : undefined)
    next.replacesLossOf = lostNode;
}

/** Tells which pods are down for the loss of a node: its own, and those that their replacements preempt. */
export class Displacements {
  private readonly preempted = new Map<NodeLife, PodLife[]>();

  /** Returns the pod if it went down with its own node. */
  seeEnd(pod: PodLife): PodLife[] {
    const { how, node, runningAt, isExpendable } = pod;
    if (!node || runningAt === undefined) return [];
    // An expendable pod gets no new node in any case, so it would never be back.
    if (how === "preempted" && !isExpendable) entryOf(this.preempted, node, () => []).push(pod);
    if (how !== "stranded" && !(how === "evicted" && node.wasInterrupted)) return [];
    blame(pod, node);
    return [pod];
  }

  /** Returns the pods that made room for this one, if it replaces a pod that is down. No status names a pod's preemptor. */
  seeBinding({ replacesLossOf, bornAt, shape }: PodLife, node: NodeLife): PodLife[] {
    if (!replacesLossOf || shape.neverPreempts) return [];
    const victims = (this.preempted.get(node) ?? []).filter(
      (victim) =>
        !victim.lostNode &&
        (victim.endedAt ?? 0) >= bornAt &&
        (victim.shape.priority ?? 0) < (shape.priority ?? 0),
    );
    for (const victim of victims) blame(victim, replacesLossOf);
    return victims;
  }
}
