import { evictionRetryMs } from "../../kube/drain.js";
import { taintId } from "../../kube/node.js";
import { keys, ownNotice } from "../config/keys.js";
import { sliceManifests } from "./equipment-manifests.js";
import type { Fleet } from "./fleet.js";
import type { Instance, Running } from "./instance.js";
import { amountsOf, formatLateResources } from "./late-resources.js";
import { conditionsAt, formatLiftTimes, identityLabels, kwokMarks } from "./node-manifest.js";
import type { NodeIdentity } from "./node-manifest.js";
import type { Step } from "./step.js";

export function identityOf(fleet: Fleet, { name, groupId, partition }: Instance): NodeIdentity {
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

type Planner = (fleet: Fleet, instance: Instance, life: Readonly<Running>) => Omit<Step, "kind"> | undefined;

/** What may happen to a node while it runs. A fault of a running node is one more entry. */
const planners: Record<string, Planner> = {
  adopt(fleet, instance, { unlabelled, uid }) {
    if (!unlabelled) return undefined;
    return {
      at: 0,
      async run(writer) {
        const identity = identityOf(fleet, instance);
        const { labels, annotations } = kwokMarks(identity);
        // A built-in name can be too long for a label value.
        const own = identityLabels({ ...identity, name: instance.name.slice(-63).replace(/^[-.]+/, "") });
        await writer.patch(instance.name, { metadata: { uid, labels: { ...own, ...labels }, annotations } });
        fleet.amend(instance, "running", { unlabelled: false });
      },
    };
  },

  equip(fleet, instance, { unequipped, uid }) {
    if (!unequipped) return undefined;
    return {
      at: 0,
      async run(writer) {
        const { name } = instance;
        const { equipment } = fleet.offeringOf(instance);
        await writer.createSlices(sliceManifests(equipment, name, uid, fleet.options.owner));
        if (fleet.config.hasAttachLimits) await writer.nudgeScheduler(name);
        await writer.patch(name, { metadata: { uid, annotations: { [keys.unequipped]: null } } });
        fleet.amend(instance, "running", { unequipped: false });
      },
    };
  },

  becomeReady(fleet, instance, { readyAt, uid }) {
    if (readyAt === undefined) return undefined;
    return {
      at: readyAt,
      async run(writer) {
        const { name } = instance;
        const { labels, annotations } = kwokMarks(identityOf(fleet, instance));
        if (fleet.offeringOf(instance).template.ready || fleet.options.registerReady) {
          const status = { phase: "Running", conditions: conditionsAt(fleet.options.now(), true) };
          await writer.patch(name, { metadata: { uid }, status }, "status");
        }
        await writer.patch(name, {
          metadata: { uid, labels, annotations: { ...annotations, [keys.readyAt]: null } },
        });
        fleet.amend(instance, "running", { readyAt: undefined });
      },
    };
  },

  liftTaints(fleet, instance, { liftAt }) {
    if (!liftAt) return undefined;
    return {
      at: Math.min(...Object.values(liftAt)),
      async run(writer) {
        const left = Object.fromEntries(Object.entries(liftAt).filter(([, at]) => at > fleet.options.now()));
        const times = formatLiftTimes(left);
        await writer.changeTaints(
          instance.name,
          (taints) => taints.filter((taint) => taintId(taint) in left || !(taintId(taint) in liftAt)),
          { [keys.liftAt]: times },
        );
        fleet.amend(instance, "running", { liftAt: times ? left : undefined });
      },
    };
  },

  offerResources(fleet, instance, { lateResources, uid }) {
    if (!lateResources?.length) return undefined;
    return {
      at: Math.min(...lateResources.map(({ at }) => at)),
      async run(writer) {
        const left = lateResources.filter(({ at }) => at > fleet.options.now());
        const due = lateResources.filter((each) => !left.includes(each));
        const metadata = { uid, annotations: { [keys.lateResources]: formatLateResources(left) } };
        const status = { capacity: amountsOf(due, "capacity"), allocatable: amountsOf(due, "allocatable") };
        // A write to a node's status may change its annotations too, so no kill can come between the two.
        await writer.patch(instance.name, { metadata, status }, "status");
        fleet.amend(instance, "running", { lateResources: left.length > 0 ? left : undefined });
      },
    };
  },

  giveNotice(fleet, instance, { noticedAt, seenAt }) {
    const { spec, lifetimeDraw } = fleet.group(instance.groupId);
    const { interruption } = spec.behaviour;
    if (!interruption || noticedAt !== undefined) return undefined;
    const roll = fleet.dice(instance)(
      lifetimeDraw.number === 0 ? "lifetime" : `lifetime ${lifetimeDraw.number}`,
    );
    return {
      at: Math.max(seenAt, lifetimeDraw.since) - Math.log(roll) * interruption.meanLifetime,
      async run(writer) {
        const notice = { key: keys.noticeTaint, value: ownNotice, effect: "NoSchedule" };
        await writer.changeTaints(instance.name, (taints) => [
          ...taints.filter(({ key }) => key !== notice.key),
          notice,
        ]);
        fleet.amend(instance, "running", { noticedAt: fleet.options.now(), terms: interruption });
      },
    };
  },

  drain(fleet, instance, { noticedAt, terms, drainAt }) {
    const { interruption = terms } = fleet.group(instance.groupId).spec.behaviour;
    if (noticedAt === undefined || !interruption?.drain) return undefined;
    return {
      at: drainAt ?? noticedAt,
      async run(writer) {
        const isDone = await writer.drain(instance.name);
        const restMs = isDone ? Infinity : evictionRetryMs / fleet.config.settings.simulation.speed;
        fleet.amend(instance, "running", { drainAt: fleet.options.now() + restMs });
      },
    };
  },

  interrupt(fleet, instance, { noticedAt, terms }) {
    const { spec, id: group } = fleet.group(instance.groupId);
    const { interruption = terms } = spec.behaviour;
    if (noticedAt === undefined) return undefined;
    return {
      at: noticedAt + (interruption?.notice ?? 0),
      run() {
        fleet.terminate(instance, { atOnce: true });
        fleet.options.report({ type: "interrupted", group });
      },
    };
  },
};
const plans = Object.entries(planners);

export function runningSteps(fleet: Fleet, instance: Instance, life: Readonly<Running>): Step[] {
  return plans.flatMap(([kind, plan]) => {
    const step = plan(fleet, instance, life);
    return step ? [{ kind, ...step }] : [];
  });
}
