import type { EventOf } from "../../record/events.js";
import type { LevelName, PodLife, Tally } from "./tally.js";

/** A controller deletes its surplus within this time. */
const deletionSeconds = 5;

const first = (pods: Set<PodLife>): PodLife | undefined => pods.values().next().value;

/** Holds the pods that a workload has against those that it asks for, and finds which pod replaces which. */
export class WorkloadDemand {
  /** Absent if the workload does not say, as a custom kind does not. */
  wanted: Pick<EventOf<"wanted">, "count" | "completions"> | undefined;
  /** The cores that its newest pod requests. */
  private cpuPerPod = 0;
  private unbound = 0;
  private unboundReplacements = 0;
  /** Only older logs, which give `completions`, leave it to the reader to allow for these. */
  private succeeded = 0;
  // Pods that were lost while still wanted, and are yet to be replaced: those whose loss their controller knows of,
  // those that it still takes as running on a node that is gone, and those that have no controller.
  private readonly missed = new Set<PodLife>();
  private readonly stranded = new Set<PodLife>();
  private readonly orphans = new Set<PodLife>();
  private readonly dropped: { pod: PodLife; from: Set<PodLife> }[] = [];
  /** Pods that do not run yet, and stand for no lost pod. */
  private readonly coming = new Set<PodLife>();
  private readonly successors = new WeakSet<PodLife>();
  /** The latest change of demand was a Job's failure, or the next will be. */
  private failure: "due" | "latest" | undefined;

  private get lost(): number {
    return this.missed.size + this.stranded.size;
  }

  want({ count, completions }: EventOf<"wanted">): void {
    this.wanted = { count, completions };
    this.failure = this.failure === "due" ? "latest" : undefined;
    if (count === 0) this.succeeded = 0;
  }

  /** A Job has failed. The pods that it lacks were wanted, and will never run. */
  giveUp(): void {
    this.failure = "due";
  }

  /** `namesake` is an earlier pod of the same name, as in a StatefulSet. */
  add(pod: PodLife, namesake: PodLife | undefined, tally: Tally): void {
    this.cpuPerPod = pod.shape.requests.cpu ?? 0;
    const isGrowing = tally.uncreated.value > this.lost;
    const replaced =
      namesake && this.missed.has(namesake)
        ? namesake
        : (first(this.missed) ?? (isGrowing ? undefined : first(this.stranded)));
    pod.isReplacement = replaced !== undefined;
    if (replaced) this.settle(replaced, { successor: pod });
    else this.coming.add(pod);
    this.countUnbound(pod, 1);
  }

  bind(pod: PodLife): void {
    this.countUnbound(pod, -1);
  }

  start(pod: PodLife): void {
    this.coming.delete(pod);
  }

  end(pod: PodLife): void {
    this.coming.delete(pod);
    if (!pod.node) this.countUnbound(pod, -1);
    // The end of the pod's Job may be seen first.
    if (pod.how === "succeeded") this.succeeded += Number(this.wanted?.count !== 0);
    // Where the demand is not known, a deleted pod is taken as no longer wanted.
    else if (!this.wanted && pod.how === "deleted") pod.unwantedAt = pod.endedAt;
    else if (pod.how !== "deleted" || !this.undrop(pod)) this.lose(pod);
  }

  /** Kubernetes has cleared away a stranded pod. */
  clear(pod: PodLife): void {
    if (this.stranded.delete(pod)) this.missed.add(pod);
  }

  /** Returns by how much the levels of the workload's tally must change. */
  balance(tally: Tally, at: number): Partial<Record<LevelName, number>> {
    const { wanted, unbound, succeeded } = this;
    const existing = unbound + tally.bound.value;
    const count = wanted ? Math.min(wanted.count, (wanted.completions ?? Infinity) - succeeded) : existing;
    const uncreated = Math.max(0, count - existing);
    for (const pods of wanted ? [this.orphans, this.missed, this.stranded] : [])
      for (const pod of pods) {
        if (this.lost + this.orphans.size <= uncreated) break;
        this.drop(pod, pods, at);
      }
    return {
      uncreated: uncreated - tally.uncreated.value,
      pending: unbound + uncreated - tally.pending.value,
      pendingNew:
        unbound - this.unboundReplacements + Math.max(0, uncreated - this.lost) - tally.pendingNew.value,
      unavailable: Math.max(0, count - tally.running.value) - tally.unavailable.value,
      wantedCpu: count * this.cpuPerPod - tally.wantedCpu.value,
    };
  }

  /** Whether the pod was lost, or stood for a lost pod. */
  private isOwed(pod: PodLife): boolean {
    return pod.how !== "deleted" || this.successors.has(pod);
  }

  private lose(pod: PodLife): void {
    if (pod.shape.controller === undefined) this.orphans.add(pod);
    else (pod.how === "stranded" ? this.stranded : this.missed).add(pod);
  }

  /** No pod will be made in this pod's place. In a rollout, a pod that exists already may take it. */
  private drop(pod: PodLife, from: Set<PodLife>, at: number): void {
    if (this.failure) return this.settle(pod, {});
    const successor = from !== this.orphans && this.isOwed(pod) ? first(this.coming) : undefined;
    this.settle(pod, successor ? { successor } : { unwantedAt: at });
    if (!successor && pod.how !== "deleted") this.dropped.push({ pod, from });
  }

  /** A fall in demand is seen before the deletion that it brings. If a deletion follows, the lost pod is still wanted after all. */
  private undrop(deleted: PodLife): boolean {
    const last = this.dropped.pop();
    if (!last || (deleted.endedAt ?? 0) - (last.pod.unwantedAt ?? 0) > deletionSeconds) return false;
    deleted.unwantedAt = deleted.endedAt;
    last.pod.unwantedAt = undefined;
    last.from.add(last.pod);
    return true;
  }

  private settle(pod: PodLife, fate: Pick<PodLife, "successor" | "unwantedAt">): void {
    Object.assign(pod, fate);
    if (fate.successor) {
      this.coming.delete(fate.successor);
      fate.successor.replacesLossOf = pod.runningAt === undefined ? pod.replacesLossOf : pod.lostNode;
      if (this.isOwed(pod)) this.successors.add(fate.successor);
    }
    for (const pods of [this.missed, this.stranded, this.orphans]) pods.delete(pod);
  }

  private countUnbound({ isReplacement }: PodLife, step: 1 | -1): void {
    this.unbound += step;
    if (isReplacement) this.unboundReplacements += step;
  }
}
