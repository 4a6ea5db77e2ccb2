import { keys } from "../config/keys.js";
import type { KubeNode } from "../config/node.js";
import type { Fleet } from "./fleet.js";
import type { Instance, Launching, Running } from "./instance.js";
import { failLaunch } from "./launch.js";
import { conditionsAt, identityLabels, kwokMarks, nodeManifest } from "./node-manifest.js";
import type { NodeIdentity } from "./node-manifest.js";
import { nodePricePerHour } from "./pricing.js";
import { drawMs, happens } from "./random.js";

/** The writes that the fleet needs. Each can be repeated safely, and throws if it should be. */
export interface NodeWriter {
  create(node: KubeNode): Promise<{ version: string } | { rejected: string }>;
  /** Deletes the node only if it has this uid or, without one, if it is ours. */
  delete(name: string, uid: string | undefined): Promise<void>;
  patch(name: string, patch: object, subresource?: "status"): Promise<void>;
  addTaint(name: string, key: string): Promise<void>;
}

/** The next thing to do for an instance, and the earliest time to do it. */
export interface Step {
  at: number;
  run(writer: NodeWriter): Promise<void> | void;
}

function identityOf(fleet: Fleet, { name, groupId, partition }: Instance): NodeIdentity {
  const { partitions } = fleet.config.settings;
  return {
    name,
    owner: fleet.options.owner,
    partition:
      partition && partitions.includes(partition)
        ? partition
        : fleet.group(groupId).emptiestPartition(partitions),
  };
}

async function create(fleet: Fleet, instance: Instance, life: Launching, writer: NodeWriter): Promise<void> {
  const { spec } = fleet.group(instance.groupId);
  const { registerReady } = fleet.options;
  const now = fleet.options.now();
  const dice = fleet.dice(instance);
  const neverReady = happens(spec.behaviour.neverReadyRate, dice, "never ready");
  const heldMs = neverReady ? Infinity : drawMs(spec.behaviour.readyDelay, dice, "ready");
  const pricePerHour = nodePricePerHour(spec, fleet.config.settings.simulation.rates);
  const start = { now, registerReady, pricePerHour, readyAt: heldMs > 0 ? now + heldMs : undefined };
  life.attempted = true;
  const result = await writer.create(nodeManifest(spec, identityOf(fleet, instance), start));
  if (fleet.instances.get(instance.name)?.life !== life) return;
  if ("rejected" in result) {
    return failLaunch(fleet, instance, {
      code: "NODE_REJECTED",
      message: result.rejected,
      outOfResources: false,
    });
  }
  life.createdVersion = BigInt(result.version);
  // A list that is newer than the node did not show it, so it is already gone and no event will say so.
  if (life.createdVersion <= fleet.listedVersion) fleet.forget(instance);
}

function runningStep(fleet: Fleet, instance: Instance, life: Running): Step | undefined {
  const { name } = instance;
  const group = fleet.group(instance.groupId);
  const steps: Step[] = [];
  if (life.unlabelled) {
    const run = async (writer: NodeWriter): Promise<void> => {
      const identity = identityOf(fleet, instance);
      const { labels, annotations } = kwokMarks(identity);
      // A built-in name can be too long for a label value.
      const own = identityLabels({ ...identity, name: name.slice(-63).replace(/^[-.]+/, "") });
      await writer.patch(name, { metadata: { uid: life.uid, labels: { ...own, ...labels }, annotations } });
      life.unlabelled = false;
    };
    steps.push({ at: 0, run });
  }
  if (life.readyAt !== undefined) {
    const run = async (writer: NodeWriter): Promise<void> => {
      if (group.spec.template.ready || fleet.options.registerReady) {
        const status = { phase: "Running", conditions: conditionsAt(fleet.options.now(), true) };
        await writer.patch(name, { metadata: { uid: life.uid }, status }, "status");
      }
      const { labels, annotations } = kwokMarks(identityOf(fleet, instance));
      await writer.patch(name, {
        metadata: { uid: life.uid, labels, annotations: { ...annotations, [keys.readyAt]: null } },
      });
      life.readyAt = undefined;
    };
    steps.push({ at: life.readyAt, run });
  }
  const { interruption } = group.spec.behaviour;
  if (life.noticedAt !== undefined) {
    const run = (): void => {
      fleet.terminate(instance, { atOnce: true });
      fleet.options.report({ type: "interrupted", group: group.id });
    };
    // Someone else's taint of the same name, in a group without interruptions, is left alone.
    if (interruption || group.interruptibleSince > 0)
      steps.push({ at: life.noticedAt + (interruption?.notice ?? 0), run });
  } else if (interruption) {
    const lifetimeMs = -Math.log(fleet.dice(instance)("lifetime")) * interruption.meanLifetime;
    const run = async (writer: NodeWriter): Promise<void> => {
      await writer.addTaint(name, keys.noticeTaint);
      if (instance.life.state === "running") instance.life.noticedAt ??= fleet.options.now();
    };
    steps.push({ at: Math.max(life.seenAt, group.interruptibleSince) + lifetimeMs, run });
  }
  return steps.sort((a, b) => a.at - b.at)[0];
}

export function nextStep(fleet: Fleet, name: string): Step | undefined {
  const instance = fleet.instances.get(name);
  if (!instance) return undefined;
  const { life } = instance;
  switch (life.state) {
    case "failed":
      return undefined;
    case "launching":
      if (life.createdVersion !== undefined) return undefined;
      return { at: life.createAt, run: (writer) => create(fleet, instance, life, writer) };
    case "running":
      return runningStep(fleet, instance, life);
    case "deleting":
      if (life.sent) return undefined;
      return {
        at: life.deleteAt,
        async run(writer) {
          await writer.delete(name, life.uid);
          const current = fleet.instances.get(name)?.life;
          if (current?.state !== "deleting" || current.uid !== life.uid) return;
          current.sent = true;
          if (current.uid !== undefined) return;
          fleet.bury(name);
          fleet.forget(instance);
        },
      };
  }
}
