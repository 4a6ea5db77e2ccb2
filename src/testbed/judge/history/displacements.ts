import type { NodeLife, PodLife } from "./tally.js";

function lastOf(pod: PodLife): PodLife {
  let last = pod;
  while (last.successor) last = last.successor;
  return last;
}

/** Tells which pods are down for the loss of a node: its own, and those that their replacements preempt. */
export class Displacements {
  private open: { pod: PodLife; lostNode: NodeLife }[] = [];

  /** Returns the node whose loss ended this pod, if one did. */
  see(pod: PodLife): NodeLife | undefined {
    const { how, node, runningAt } = pod;
    if (runningAt === undefined) return undefined;
    const isOwnLoss = how === "stranded" || (how === "evicted" && node?.wasInterrupted);
    const lostNode = isOwnLoss ? node : how === "preempted" ? this.lossBehind(pod) : undefined;
    if (lostNode) this.open.push({ pod, lostNode });
    return lostNode;
  }

  /** A pod's status does not name its preemptor, so any waiting replacement of a higher priority counts as that. */
  private lossBehind({ shape: { priority = 0 } }: PodLife): NodeLife | undefined {
    // Placeholders have a negative priority, and are there to be preempted.
    if (priority < 0) return undefined;
    this.open = this.open.filter(({ pod }) => {
      const { endedAt, unwantedAt, node, how } = lastOf(pod);
      return endedAt === undefined ? !node : unwantedAt === undefined && how !== "succeeded";
    });
    return this.open.find(({ pod }) => {
      const { endedAt, shape } = lastOf(pod);
      return endedAt === undefined && (shape.priority ?? 0) > priority;
    })?.lostNode;
  }
}
