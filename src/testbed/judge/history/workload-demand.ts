import type { EventOf } from "../../record/events.js";
import type { LevelName, PodLife, Tally } from "./tally.js";

/** What one workload asks for, against the pods that it has. */
export class WorkloadDemand {
  /** Absent if the workload does not say, as one of a custom kind does not. */
  wanted: Pick<EventOf<"wanted">, "count" | "completions"> | undefined;
  private unbound = 0;
  private unboundReplacements = 0;
  private succeeded = 0;
  /** Pods that were lost while still wanted, and are yet to be replaced. */
  private lost = 0;

  want({ count, completions }: EventOf<"wanted">): void {
    this.wanted = { count, completions };
    if (count === 0) this.succeeded = 0;
  }

  add(pod: PodLife): void {
    pod.isReplacement = this.lost > 0;
    this.lost -= Number(pod.isReplacement);
    this.countUnbound(pod, 1);
  }

  bind(pod: PodLife): void {
    this.countUnbound(pod, -1);
  }

  end(pod: PodLife): void {
    if (!pod.node) this.countUnbound(pod, -1);
    if (pod.how === "succeeded") this.succeeded++;
    // Where the demand is not known, a deleted pod is taken as no longer wanted.
    else if (pod.shape.controller !== undefined && (this.wanted || pod.how !== "deleted")) this.lost++;
  }

  /** By how much the levels of its tally must change. */
  balance(tally: Tally): Partial<Record<LevelName, number>> {
    const { wanted, unbound, succeeded } = this;
    const existing = unbound + tally.bound.value;
    const count = wanted ? Math.min(wanted.count, (wanted.completions ?? Infinity) - succeeded) : existing;
    const uncreated = Math.max(0, count - existing);
    if (wanted) this.lost = Math.min(this.lost, uncreated);
    return {
      uncreated: uncreated - tally.uncreated.value,
      pending: unbound + uncreated - tally.pending.value,
      pendingNew:
        unbound - this.unboundReplacements + Math.max(0, uncreated - this.lost) - tally.pendingNew.value,
      unavailable: Math.max(0, count - tally.running.value) - tally.unavailable.value,
    };
  }

  private countUnbound({ isReplacement }: PodLife, step: 1 | -1): void {
    this.unbound += step;
    if (isReplacement) this.unboundReplacements += step;
  }
}
