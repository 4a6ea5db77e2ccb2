import type { Offering, Place } from "../config/offerings.js";
import { Allocator } from "./allocator.js";
import type { Fleet } from "./fleet.js";
import type { Group } from "./group.js";
import type { Instance, LaunchError } from "./instance.js";
import { drawMs, happens } from "./random.js";

const launchError: LaunchError = {
  code: "LAUNCH_FAILED",
  message: "simulated launch error",
  outOfResources: false,
};

export interface Origin {
  topUp: boolean;
  /** It was acknowledged before a restart, so its Node may be on the way. */
  attempted: boolean;
  /** By name, what was settled when the launch was recorded. No later change of capacity undoes it. */
  fates?: ReadonlyMap<string, Place | LaunchError>;
}

/** Where a launch goes, which then counts as taken; or why it fails. */
export function fateOf(
  fleet: Fleet,
  allocator: Allocator,
  group: Group,
  name: string,
  origin: Origin,
): Offering | LaunchError {
  const { behaviour, offerings } = group.spec;
  const { topUp } = origin;
  const recorded = origin.fates?.get(name);
  if (typeof recorded === "object") return recorded;
  const choice = offerings.find(({ place }) => place === recorded) ?? allocator.choose(group, name, topUp);
  if ("code" in choice) return choice;
  const dice = fleet.dice({ groupId: group.id, name });
  // The autoscaler does not clear a stuck instance from a group at its minimum, so such a top-up fails instead.
  if (
    happens(behaviour.launchErrorRate, dice, "launch") ||
    (topUp && happens(behaviour.neverRegisterRate, dice, "never registers"))
  )
    return launchError;
  allocator.take(group, choice);
  return choice;
}

/** Adds one instance per name, each with the fate that the simulation gives it. */
export function launch(fleet: Fleet, group: Group, names: string[], origin: Origin): void {
  const { behaviour, offerings } = group.spec;
  const { topUp, attempted } = origin;
  const now = fleet.options.now();
  const allocator = new Allocator(fleet);
  for (const name of names) {
    const dice = fleet.dice({ groupId: group.id, name });
    const fate = fateOf(fleet, allocator, group, name, origin);
    const neverRegisters = happens(behaviour.neverRegisterRate, dice, "never registers");
    const createAt = neverRegisters ? Infinity : now + drawMs(behaviour.bootDelay, dice, "boot");
    const instance: Instance = {
      name,
      groupId: group.id,
      place: ("code" in fate ? offerings[0] : fate).place,
      listedAt:
        behaviour.listDelay === undefined ? undefined : now + drawMs(behaviour.listDelay, dice, "list"),
      partition: group.emptiestPartition(fleet.config.settings.partitions),
      life: { state: "launching", requestedAt: now, createAt, topUp, attempted },
    };
    fleet.add(instance);
    if ("code" in fate) failLaunch(fleet, instance, fate);
  }
}

export function failLaunch(fleet: Fleet, instance: Instance, error: LaunchError): void {
  if (instance.life.state !== "launching") return;
  const group = fleet.group(instance.groupId);
  const details = { group: group.id, code: error.code, reason: error.message };
  if (!instance.life.topUp) {
    fleet.update(instance, { state: "failed", error });
    return fleet.options.report({ type: "launch-failed", ...details });
  }
  // Up to 1.30, each failed instance that the autoscaler clears costs every group the rest of that loop.
  fleet.forget(instance);
  const now = fleet.options.now();
  if (group.topUpAt <= now) group.topUpAt = now + Math.min(1000 * 2 ** group.topUpFailures++, 60_000);
  fleet.options.report({ type: "top-up-failed", ...details });
}
