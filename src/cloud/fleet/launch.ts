import { countGpus, parseAmounts } from "../../base/quantity.js";
import type { Fleet } from "./fleet.js";
import type { Group } from "./group.js";
import type { Instance, LaunchError } from "./instance.js";
import { drawMs, happens } from "./random.js";

interface Room {
  count: number;
  /** What a launch beyond `count` fails with. */
  error: LaunchError;
}

function usage(group: Group): { nodes: number; cpu: number; gpus: number } {
  const amounts = parseAmounts(group.spec.template.status.capacity);
  return { nodes: 1, cpu: amounts.get("cpu") ?? 0, gpus: countGpus(amounts) };
}

/** How many more instances the group's capacity and quotas allow. */
export function roomIn(fleet: Fleet, group: Group): Room {
  const { capacity = Infinity } = group.spec.behaviour;
  let room: Room = {
    count: capacity - group.occupied,
    error: {
      code: "STOCKOUT",
      message: `the group's capacity of ${capacity} is used up`,
      outOfResources: true,
    },
  };
  for (const quota of fleet.config.quotas.filter(({ groups }) => groups.includes(group.id))) {
    const members = quota.groups.map((id) => fleet.group(id));
    for (const resource of ["nodes", "cpu", "gpus"] as const) {
      const [limit, each] = [quota[resource], usage(group)[resource]];
      if (limit === undefined || each === 0) continue;
      const used = members.reduce((sum, member) => sum + member.occupied * usage(member)[resource], 0);
      // The small term keeps fractional CPUs from rounding an exact fit down.
      const count = Math.floor((limit - used) / each + 1e-9);
      const message = `quota "${quota.name}" allows ${limit} ${resource}`;
      if (count < room.count)
        room = { count, error: { code: "QUOTA_EXCEEDED", message, outOfResources: true } };
    }
  }
  return room;
}

const launchError: LaunchError = {
  code: "LAUNCH_FAILED",
  message: "simulated launch error",
  outOfResources: false,
};

/** Adds one instance per name, each with the fate that the simulation gives it. */
export function launch(
  fleet: Fleet,
  group: Group,
  names: string[],
  origin: { topUp: boolean; attempted: boolean },
): void {
  const { behaviour } = group.spec;
  const now = fleet.options.now();
  const room = roomIn(fleet, group);
  for (const name of names) {
    const dice = fleet.dice({ groupId: group.id, name });
    const neverRegisters = happens(behaviour.neverRegisterRate, dice, "never registers");
    const createAt = neverRegisters ? Infinity : now + drawMs(behaviour.bootDelay, dice, "boot");
    const instance: Instance = {
      name,
      groupId: group.id,
      listedAt:
        behaviour.listDelay === undefined ? undefined : now + drawMs(behaviour.listDelay, dice, "list"),
      partition: group.emptiestPartition(fleet.config.settings.partitions),
      life: { state: "launching", requestedAt: now, createAt, ...origin },
    };
    fleet.add(instance);
    if (room.count <= 0) failLaunch(fleet, instance, room.error);
    // The autoscaler does not clear a stuck instance from a group at its minimum, so such a top-up fails instead.
    else if (happens(behaviour.launchErrorRate, dice, "launch") || (neverRegisters && origin.topUp)) {
      failLaunch(fleet, instance, launchError);
    } else room.count--;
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
