import type { Place } from "../config/offerings.js";
import { Allocator } from "./allocator.js";
import { FleetError } from "./fleet-error.js";
import type { Fleet } from "./fleet.js";
import type { Group, LaunchKind } from "./group.js";
import { nameInProviderId, serialOf } from "./instance.js";
import type { Instance, LaunchError } from "./instance.js";
import { fateOf, launch } from "./launch.js";

export interface Change {
  type: LaunchKind | "scale-down" | "cancel" | "cleanup";
  group: Group;
  names: string[];
}

export function isLaunch(change: Change): change is Change & { type: LaunchKind } {
  return change.type === "scale-up" || change.type === "top-up";
}

/**
 * Requests that have been checked against the fleet and each other. They take effect with `apply`,
 * once they are recorded; until then the fleet is untouched.
 */
export class Draft {
  readonly changes: Change[] = [];
  readonly removed = new Set<string>();
  /** By name, where each launch of a group with offerings goes, so that the choice is recorded with it. */
  readonly fates = new Map<string, Place | LaunchError>();
  private readonly allocator: Allocator;
  private readonly fleet: Fleet;
  private readonly launches = new Map<Group, Record<LaunchKind, number>>();
  private readonly removals = new Map<Group, number>();
  private launchTotal = 0;

  constructor(fleet: Fleet) {
    this.fleet = fleet;
    this.allocator = new Allocator(fleet);
  }

  serialOf(group: Group, kind: LaunchKind): number {
    return group.serials[kind] + (this.launches.get(group)?.[kind] ?? 0);
  }

  increase(id: string, delta: number): void {
    const group = this.fleet.group(id);
    if (delta <= 0) throw new FleetError("bad-request", `an increase must be positive, not ${delta}`);
    if (group.draining) {
      throw new FleetError(
        "above-maximum",
        `group "${id}" was removed from the configuration and cannot grow`,
      );
    }
    const size = this.targetOf(group) + delta;
    if (size > group.max) {
      throw new FleetError(
        "above-maximum",
        `group "${id}" would have ${size} nodes, above its max-count of ${group.max}`,
      );
    }
    if (delta > this.headroom()) {
      const { maxNodes } = this.fleet.options;
      throw new FleetError(
        "node-limit",
        `${delta} more nodes would pass the limit of ${maxNodes}; raise --max-nodes`,
      );
    }
    if (delta > group.listRoom - this.launchesIn(group)) {
      throw new FleetError(
        "node-limit",
        `with ${delta} more instances the list of group "${id}" could pass the 4 MiB that the autoscaler accepts; spread the nodes over more groups`,
      );
    }
    this.launch("scale-up", group, delta);
  }

  deleteNodes(id: string, providerIds: string[]): void {
    if (this.fleet.retired.has(id)) return;
    const group = this.fleet.group(id);
    const doomed = new Set<Instance>();
    for (const providerId of providerIds) {
      const name = nameInProviderId(providerId);
      const instance = this.fleet.instances.get(name ?? "");
      if (name === undefined || (instance && instance.groupId !== id)) {
        throw new FleetError("bad-request", `node "${providerId.slice(0, 100)}" is not in group "${id}"`);
      }
      // The autoscaler's list can be stale, so an instance that is gone or going is no error.
      if (instance && this.isWanted(instance)) doomed.add(instance);
    }
    const size = this.targetOf(group) - doomed.size;
    if (size < group.min && [...doomed].some(({ life }) => life.state === "running")) {
      throw new FleetError(
        "below-minimum",
        `group "${id}" would have ${size} nodes, below its min-count of ${group.min}`,
      );
    }
    this.remove("scale-down", group, [...doomed]);
  }

  /** Cancels as many instances without a Node as there are, up to `-delta`: failed ones, then the slowest. */
  decrease(id: string, delta: number): void {
    const group = this.fleet.group(id);
    if (delta >= 0) throw new FleetError("bad-request", `a decrease must be negative, not ${delta}`);
    const wanted = [...group.unsettled].filter((instance) => this.isWanted(instance)).reverse();
    const failed = wanted.filter(({ life }) => life.state === "failed");
    const launching = wanted
      .flatMap((instance) => {
        const { life } = instance;
        if (life.state !== "launching" || life.createdVersion !== undefined) return [];
        return [{ instance, createAt: Math.min(life.createAt, Number.MAX_VALUE) }];
      })
      .sort((a, b) => b.createAt - a.createAt);
    this.remove("cancel", group, [...failed, ...launching.map(({ instance }) => instance)].slice(0, -delta));
  }

  /** Cancels what was asked for after each group's serial in `serials`, and has no Node yet. */
  cancelAfter(serials: Record<string, number>): void {
    for (const group of this.fleet.groups.values()) {
      const last = Object.hasOwn(serials, group.id) ? (serials[group.id] ?? 0) : 0;
      this.remove(
        "cancel",
        group,
        [...group.unsettled].filter(
          (instance) => this.isWanted(instance) && Number(serialOf(instance.name)) > last,
        ),
      );
    }
  }

  cleanUp(): void {
    for (const group of this.fleet.groups.values()) this.remove("cleanup", group, this.wantedIn(group));
  }

  topUp(): void {
    if (this.fleet.topUpsPaused) return;
    for (const group of this.fleet.groups.values()) {
      const missing = group.floor - this.targetOf(group);
      if (missing <= 0 || group.topUpAt > this.fleet.options.now()) continue;
      const most = Math.min(missing, this.headroom(), group.listRoom - this.launchesIn(group));
      const count = this.roomForTopUps(group, most);
      if (count > 0) this.launch("top-up", group, count);
    }
  }

  apply(): void {
    const { fleet } = this;
    for (const change of this.changes) {
      const { type, group, names } = change;
      if (isLaunch(change)) {
        group.serials[change.type] += names.length;
        // The configuration can change while the draft is being recorded.
        if (group.draining) continue;
        fleet.options.report({ type, group: group.id, count: names.length });
        launch(fleet, group, names, { topUp: type === "top-up", attempted: false, fates: this.fates });
        continue;
      }
      group.growTo(0);
      fleet.options.report({ type, group: group.id, count: names.length });
      for (const name of names) {
        const instance = fleet.instances.get(name);
        if (instance) fleet.terminate(instance, { atOnce: type !== "scale-down" });
      }
    }
  }

  private isWanted({ name, life }: Instance): boolean {
    return life.state !== "deleting" && !this.removed.has(name);
  }

  private wantedIn(group: Group): Instance[] {
    return [...group.instances.values()].filter((instance) => this.isWanted(instance));
  }

  private launchesIn(group: Group): number {
    const counts = this.launches.get(group);
    return counts ? counts["scale-up"] + counts["top-up"] : 0;
  }

  private targetOf(group: Group): number {
    return group.target + this.launchesIn(group) - (this.removals.get(group) ?? 0);
  }

  private headroom(): number {
    let total = this.launchTotal - this.removed.size;
    for (const group of this.fleet.groups.values()) total += group.target;
    return this.fleet.options.maxNodes - total;
  }

  private roomForTopUps(group: Group, most: number): number {
    const [trial, last] = [new Allocator(this.fleet), this.serialOf(group, "top-up")];
    for (let count = 0; count < most; count++) {
      const choice = trial.choose(group, group.nameOf("top-up", last + count + 1), true);
      if ("code" in choice) return count;
      trial.take(group, choice);
    }
    return most;
  }

  private launch(type: LaunchKind, group: Group, count: number): void {
    const last = this.serialOf(group, type);
    const names = Array.from({ length: count }, (_, index) => group.nameOf(type, last + index + 1));
    this.changes.push({ type, group, names });
    // Another group's launches count too, as it may share a zone or a quota.
    for (const name of this.fleet.config.groups.some(({ behaviour }) => behaviour.offerings) ? names : []) {
      const fate = fateOf(this.fleet, this.allocator, group, name, {
        topUp: type === "top-up",
        attempted: false,
      });
      if (group.spec.behaviour.offerings) this.fates.set(name, "code" in fate ? fate : fate.place);
    }
    const counts = this.launches.get(group) ?? { "scale-up": 0, "top-up": 0 };
    this.launches.set(group, { ...counts, [type]: counts[type] + count });
    this.launchTotal += count;
  }

  private remove(type: Change["type"], group: Group, instances: Instance[]): void {
    if (instances.length === 0) return;
    const names = instances.map(({ name }) => name);
    this.changes.push({ type, group, names });
    for (const name of names) this.removed.add(name);
    this.removals.set(group, (this.removals.get(group) ?? 0) + names.length);
  }
}
