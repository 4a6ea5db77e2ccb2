import type { GroupSpec } from "../config/groups.js";
import { limits } from "../config/limits.js";
import type { Place } from "../config/offerings.js";
import { topUpMark } from "./instance.js";
import type { Instance, Life } from "./instance.js";

export type LaunchKind = "scale-up" | "top-up";

// What an instance takes in the list that the autoscaler reads, beside its name; what a failure adds; and room for their messages.
const listedBytes = { each: 23, failed: 20, messages: 110_000 };

/** A node group and its instances. Only Fleet changes the instances and their counts. */
export class Group {
  readonly instances = new Map<string, Instance>();
  /** The instances that are not running, which is all that the ledger needs to look at. */
  readonly unsettled = new Set<Instance>();
  readonly counts: Record<Life["state"], number> = { launching: 0, failed: 0, running: 0, deleting: 0 };
  readonly partitionSizes = new Map<string, number>();
  /** Where those that use capacity and quota are. */
  readonly placed = new Map<Place, number>();
  /** The number of launches so far. */
  readonly serials: Record<LaunchKind, number> = { "scale-up": 0, "top-up": 0 };
  spec: GroupSpec;
  /** Removed from the configuration, but not empty yet. */
  draining = false;
  topUpFailures = 0;
  topUpAt = 0;
  /**
   * Each change of the interruption rate draws new lifetimes, or the same instances would always survive. Lifetimes count
   * from the change at the earliest, so turning interruptions on does not end all old nodes at once.
   */
  lifetimeDraw = { number: 0, since: 0 };
  private growingTo = 0;
  private readonly namePrefix: string;

  /** `token` keeps names apart across restarts, owners and ids that differ only in punctuation. */
  constructor(spec: GroupSpec, token: string) {
    this.spec = spec;
    this.namePrefix = `${slugOf(spec.id)}-${token}-`;
  }

  get id(): string {
    return this.spec.id;
  }

  get target(): number {
    return this.counts.launching + this.counts.failed + this.counts.running;
  }

  /** Instances that use capacity and quota. */
  get occupied(): number {
    return this.counts.launching + this.counts.running;
  }

  get min(): number {
    return this.draining ? 0 : this.spec.min;
  }

  get max(): number {
    return this.draining ? this.target : this.spec.max;
  }

  /** The desired-count while the group is still growing to it, then 0. */
  get startSize(): number {
    return this.draining ? 0 : Math.min(this.growingTo, this.spec.desired);
  }

  /** The size that the provider keeps the group at by itself. */
  get floor(): number {
    return Math.max(this.spec.behaviour.topUp === false ? 0 : this.min, this.startSize);
  }

  /** How many more launches the group's list has room for, even if they all fail. */
  get listRoom(): number {
    const each = this.namePrefix.length + listedBytes.each;
    const used =
      this.instances.size * each + (this.counts.launching + this.counts.failed) * listedBytes.failed;
    return Math.floor((limits.replyBytes - listedBytes.messages - used) / (each + listedBytes.failed));
  }

  /** Growth to a start size ends for good once that is reached. 0 ends it now, as when a node is taken away. */
  growTo(size: number): void {
    this.growingTo = this.counts.running >= size ? 0 : size;
  }

  count(instance: Instance, step: 1 | -1): void {
    const { life, partition, place } = instance;
    this.counts[life.state] += step;
    if (life.state !== "running") this.unsettled[step > 0 ? "add" : "delete"](instance);
    if (life.state === "launching" || life.state === "running") {
      this.placed.set(place, (this.placed.get(place) ?? 0) + step);
      if (partition !== undefined)
        this.partitionSizes.set(partition, (this.partitionSizes.get(partition) ?? 0) + step);
    }
    this.growTo(this.startSize);
  }

  nameOf(kind: LaunchKind, serial: number): string {
    return this.namePrefix + (kind === "top-up" ? topUpMark : "") + serial;
  }

  emptiestPartition(partitions: string[]): string {
    const size = (partition: string): number => this.partitionSizes.get(partition) ?? 0;
    return partitions.reduce((best, partition) => (size(partition) < size(best) ? partition : best));
  }
}

/** Short enough that a list of 50,000 failed instances fits the autoscaler's 4 MiB reply limit. */
export function slugOf(id: string): string {
  const slug = id
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 28);
  return slug.replace(/^-|-$/g, "") || "node";
}
