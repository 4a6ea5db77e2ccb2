import type { GroupSpec } from "../config/groups.js";
import type { Instance, Life } from "./instance.js";

/** A node group and its instances. Only Fleet changes the instances and their counts. */
export class Group {
  readonly instances = new Map<string, Instance>();
  readonly counts: Record<Life["state"], number> = { launching: 0, failed: 0, running: 0, deleting: 0 };
  readonly partitionSizes = new Map<string, number>();
  spec: GroupSpec;
  /** Removed from the configuration, but not empty yet. */
  draining = false;
  /** The number of launches so far. */
  serial = 0;
  /** The desired-count while the group is still growing to it, then 0. */
  startSize = 0;
  topUpFailures = 0;
  topUpAt = 0;
  /** Lifetimes count from here at the earliest, so turning interruptions on does not end all old nodes at once. */
  interruptibleSince = 0;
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

  nameOf(serial: number): string {
    return this.namePrefix + serial;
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
