import type { Fleet } from "./fleet.js";
import type { Instance, Launching } from "./instance.js";
import { failLaunch } from "./launch.js";
import { nodeManifest } from "./node-manifest.js";
import { nodePricePerHour } from "./pricing.js";
import { drawMs, happens } from "./random.js";
import { identityOf, runningSteps } from "./running-steps.js";
import type { NodeWriter, Step } from "./step.js";

async function create(fleet: Fleet, instance: Instance, life: Launching, writer: NodeWriter): Promise<void> {
  const { id, behaviour } = fleet.group(instance.groupId).spec;
  const offering = fleet.offeringOf(instance);
  const { template, equipment } = offering;
  const { registerReady } = fleet.options;
  const now = fleet.options.now();
  const dice = fleet.dice(instance);
  const heldMs = happens(behaviour.neverReadyRate, dice, "never ready")
    ? Infinity
    : drawMs(behaviour.readyDelay, dice, "ready");
  const node = nodeManifest({ id, template }, identityOf(fleet, instance), {
    now,
    registerReady,
    pricePerHour: nodePricePerHour(offering, fleet.config.settings.simulation.rates),
    launchedAt: life.createAt > life.requestedAt ? life.requestedAt : undefined,
    readyAt: heldMs > 0 ? now + heldMs : undefined,
    startupTaints: behaviour.startupTaints?.map(({ for: delay, ...taint }) => ({
      taint,
      liftAt: now + drawMs(delay, dice, `taint ${taint.key}`),
    })),
    lateResources: Object.entries(behaviour.resourceDelay ?? {}).flatMap(([name, delay]) => {
      const [capacity, allocatable] = [template.status.capacity[name], template.status.allocatable[name]];
      const lateMs = drawMs(delay, dice, `resource ${name}`);
      const at = now + (heldMs === Infinity ? 0 : heldMs) + lateMs;
      return capacity && allocatable && lateMs > 0 ? { name, capacity, allocatable, at } : [];
    }),
    unequipped: fleet.config.hasAttachLimits || equipment.slices.length > 0,
  });
  fleet.amend(instance, "launching", { attempted: true });
  const result = await writer.create(node, equipment.csiDrivers);
  if (fleet.instances.get(instance.name) !== instance || instance.life.state !== "launching") return;
  if ("rejected" in result)
    return failLaunch(fleet, instance, {
      code: "NODE_REJECTED",
      message: result.rejected,
      outOfResources: false,
    });
  const createdVersion = BigInt(result.version);
  // A list that is newer than the node did not show it, so it is already gone and no event will say so.
  if (createdVersion <= fleet.listedVersion) fleet.forget(instance);
  else fleet.amend(instance, "launching", { createdVersion });
}

async function remove(
  fleet: Fleet,
  instance: Instance,
  uid: string | undefined,
  writer: NodeWriter,
): Promise<void> {
  const { name } = instance;
  await writer.delete(name, uid);
  const current = fleet.instances.get(name);
  if (current?.life.state !== "deleting" || current.life.uid !== uid) return;
  if (uid !== undefined) return fleet.amend(current, "deleting", { sent: true });
  fleet.bury(name);
  fleet.forget(current);
}

/** Everything that is still to be done for an instance, in no order. */
export function stepsOf(fleet: Fleet, name: string): Step[] {
  const instance = fleet.instances.get(name);
  if (!instance) return [];
  const { life } = instance;
  switch (life.state) {
    case "failed":
      return [];
    case "launching":
      return life.createdVersion === undefined
        ? [{ kind: "create", at: life.createAt, run: (writer) => create(fleet, instance, life, writer) }]
        : [];
    case "running":
      return runningSteps(fleet, instance, life);
    case "deleting":
      return life.sent
        ? []
        : [{ kind: "delete", at: life.deleteAt, run: (writer) => remove(fleet, instance, life.uid, writer) }];
  }
}
