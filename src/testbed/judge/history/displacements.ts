import { entryOf } from "./tallies.js";
import type { NodeLife, PodLife } from "./tally.js";

const canPreempt = ({ shape, bornAt }: PodLife, victim: PodLife): boolean =>
  !shape.neverPreempts &&
  bornAt <= (victim.endedAt ?? 0) &&
  (shape.priority ?? 0) > (victim.shape.priority ?? 0);

/**
 * Tells which pods are down for the loss of a node: its own, and those that their replacements preempt. No status names a
 * preemptor, so it is the pod that is nominated or bound to the victim's node. Each method returns the pods found to be down.
 */
export class Displacements {
  /** By node, the preempted pods whose preemptor has not shown yet. */
  private readonly unclaimed = new Map<NodeLife, Set<PodLife>>();
  private readonly nominees = new Map<NodeLife, Set<PodLife>>();
  private readonly victims = new Map<PodLife, PodLife[]>();

  seeEnd(pod: PodLife): PodLife[] {
    const { how, node, runningAt, isExpendable } = pod;
    if (!node || runningAt === undefined) return [];
    if (how === "stranded" || (how === "evicted" && node.wasInterrupted)) return this.blame(pod, node);
    // An expendable pod gets no new node in any case, so it would never be back.
    if (how !== "preempted" || isExpendable) return [];
    entryOf(this.unclaimed, node, () => new Set()).add(pod);
    // The victim's end and the nomination come in either order.
    const nominees = this.nominees.get(node) ?? new Set();
    for (const each of nominees)
      if (each.nominatedNode !== node.name || each.node || each.endedAt !== undefined) nominees.delete(each);
    return [...nominees].flatMap((each) => this.seeBinding(each, node));
  }

  seeNomination(pod: PodLife, node: NodeLife): PodLife[] {
    entryOf(this.nominees, node, () => new Set()).add(pod);
    return this.seeBinding(pod, node);
  }

  seeBinding(pod: PodLife, node: NodeLife): PodLife[] {
    const unclaimed = this.unclaimed.get(node);
    if (!unclaimed) return [];
    const own = [...unclaimed].filter((victim) => canPreempt(pod, victim));
    for (const victim of own) {
      unclaimed.delete(victim);
      entryOf(this.victims, pod, () => []).push(victim);
    }
    const { replacesLossOf } = pod;
    return replacesLossOf ? own.flatMap((victim) => this.blame(victim, replacesLossOf)) : [];
  }

  /** The pod may have replacements already, which may have preempted others in turn. */
  private blame(pod: PodLife, lostNode: NodeLife): PodLife[] {
    if (pod.lostNode) return [];
    pod.lostNode = lostNode;
    const down = [pod];
    for (let next = pod.successor; next; next = next.runningAt === undefined ? next.successor : undefined) {
      next.replacesLossOf = lostNode;
      for (const victim of this.victims.get(next) ?? []) down.push(...this.blame(victim, lostNode));
    }
    return down;
  }
}
