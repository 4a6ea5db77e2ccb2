import { nearest } from "../../base/nearest.js";
import { sumOf } from "../../base/sum.js";
import type { Config } from "../config/config.js";
import type { GroupSpec } from "../config/groups.js";
import { offeringAt } from "../config/offerings.js";
import type { Offering } from "../config/offerings.js";
import { FleetError } from "./fleet-error.js";
import { Forgetting } from "./forgetting.js";
import { Group } from "./group.js";
import { nameInProviderId, serialOf } from "./instance.js";
import type { Instance, Life } from "./instance.js";
import { NodePools } from "./node-pools.js";
import { diceFor, drawMs } from "./random.js";
import type { Dice } from "./random.js";

export type FleetEvent =
  | { type: "scale-up" | "top-up" | "scale-down" | "cancel" | "cleanup"; group: string; count: number }
  | { type: "launch-failed" | "top-up-failed"; group: string; code: string; reason: string }
  | { type: "adopted" | "interrupted" | "lost"; group: string }
  | { type: "registered"; group: string; waitedMs: number };

export interface FleetOptions {
  owner: string;
  maxNodes: number;
  registerReady: boolean;
  now(): number;
  /** A short random string that is valid in a node name. */
  token(): string;
  /** Says that an instance may need a write to the cluster. */
  wake(name: string): void;
  report(event: FleetEvent): void;
}

// Far longer than the API server keeps working on a request whose client has gone.
const tombstoneMs = 10 * 60_000;

/** All groups and instances, in memory. The other modules here decide; this one keeps the books. */
export class Fleet {
  readonly options: FleetOptions;
  readonly groups = new Map<string, Group>();
  readonly instances = new Map<string, Instance>();
  /** Groups that drained away; a late repeat of their last deletion must still succeed. */
  readonly retired = new Set<string>();
  readonly forgetting = new Forgetting();
  readonly pools = new NodePools();
  config: Config;
  topUpsPaused = false;
  /** Counts changes, so that the ledger is rebuilt only when it may differ. */
  revision = 0;
  /** The resourceVersion of the last complete node list. */
  listedVersion = 0n;
  private readonly tombstones = new Map<string, number>();

  constructor(config: Config, options: FleetOptions) {
    this.options = options;
    this.config = config;
    for (const spec of config.groups) this.addGroup(spec);
  }

  /** How many instances are not running. */
  get unsettled(): number {
    return sumOf(this.groups.values(), (group) => group.unsettled.size);
  }

  group(id: string): Group {
    const group = this.groups.get(id);
    if (group) return group;
    const hint = nearest(id, this.groups.keys());
    throw new FleetError(
      "unknown-group",
      `there is no node group "${id.slice(0, 100)}"; the nearest is "${hint}"`,
    );
  }

  groupOfNode(providerId: string): Group | undefined {
    const instance = this.instances.get(nameInProviderId(providerId) ?? "");
    return instance && this.groups.get(instance.groupId);
  }

  offeringOf({ groupId, place }: Instance): Offering {
    return offeringAt(this.group(groupId).spec.offerings, place);
  }

  addGroup(spec: GroupSpec): Group {
    const group = new Group(spec, this.options.token());
    this.groups.set(spec.id, group);
    this.retired.delete(spec.id);
    return group;
  }

  dice({ groupId, name }: Pick<Instance, "groupId" | "name">): Dice {
    return diceFor(this.config.settings.simulation.seed, groupId, serialOf(name));
  }

  add(instance: Instance): void {
    this.instances.set(instance.name, instance);
    this.group(instance.groupId).instances.set(instance.name, instance);
    this.tally(instance, 1);
    this.options.wake(instance.name);
  }

  update(instance: Instance, life: Life, seen?: Pick<Instance, "partition" | "place">): void {
    this.tally(instance, -1);
    Object.assign(instance, { life }, seen);
    this.tally(instance, 1);
    this.options.wake(instance.name);
  }

  /** Changes details of a life, unless the instance has gone or moved on from `state` meanwhile. */
  amend<State extends Life["state"]>(
    instance: Instance,
    state: State,
    changes: Partial<Extract<Life, { state: State }>>,
  ): void {
    if (this.instances.get(instance.name) === instance && instance.life.state === state)
      this.update(instance, { ...instance.life, ...changes });
  }

  forget(instance: Instance): void {
    const group = this.group(instance.groupId);
    this.tally(instance, -1);
    this.instances.delete(instance.name);
    group.instances.delete(instance.name);
    this.retireIfDrained(group);
    this.options.wake(instance.name);
  }

  /** Takes an instance out of the target, and has its node deleted if it may have one. */
  terminate(instance: Instance, { atOnce }: { atOnce: boolean }): void {
    const { life } = instance;
    if (life.state === "failed" || (life.state === "launching" && !life.attempted))
      return this.forget(instance);
    if (life.state === "deleting")
      return atOnce ? this.update(instance, { ...life, deleteAt: 0 }) : undefined;
    const uid = life.state === "running" ? life.uid : undefined;
    const delay = atOnce || !uid ? 0 : this.group(instance.groupId).spec.behaviour.deleteDelay;
    const deleteAt = this.options.now() + drawMs(delay, this.dice(instance), "delete");
    this.update(instance, { state: "deleting", uid, deleteAt, sent: false });
  }

  /** Remembers a cancelled launch, so that a create which lands late is undone and not adopted. */
  bury(name: string): void {
    const now = this.options.now();
    for (const [old, buriedAt] of this.tombstones) {
      if (now - buriedAt < tombstoneMs) break;
      this.tombstones.delete(old);
    }
    this.tombstones.set(name, now);
  }

  isBuried(name: string): boolean {
    return this.tombstones.has(name);
  }

  retireIfDrained(group: Group): void {
    if (!group.draining || group.instances.size > 0) return;
    this.groups.delete(group.id);
    this.retired.add(group.id);
    this.revision++;
  }

  private tally(instance: Instance, step: 1 | -1): void {
    this.group(instance.groupId).count(instance, step);
    this.revision++;
  }
}
