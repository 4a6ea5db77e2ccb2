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
  private readonly nominations = new Map<PodLife, NodeLife[]>();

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

  /** The scheduler may preempt on several nodes for one pod, and nominates it to each. */
  seeNomination(pod: PodLife, node: NodeLife): void {
    if (pod.replacesLossOf) entryOf(this.nominations, pod, () => []).push(node);
  }

  /** Returns the pods that made room for this one, if it replaces a pod that is down. No status names a pod's preemptor. */
  seeBinding(pod: PodLife, node: NodeLife): PodLife[] {
    const { replacesLossOf, bornAt, shape } = pod;
    if (!replacesLossOf || shape.neverPreempts) return [];
    const nodes = new Set([node, ...(this.nominations.get(pod) ?? [])]);
    this.nominations.delete(pod);
    const victims = [...nodes]
      .flatMap((each) => this.preempted.get(each) ?? [])
      .filter(
        (victim) =>
          !victim.lostNode &&
          (victim.endedAt ?? 0) >= bornAt &&
          (victim.shape.priority ?? 0) < (shape.priority ?? 0),
      );
    for (const victim of victims) blame(victim, replacesLossOf);
    return victims;
  }
}
