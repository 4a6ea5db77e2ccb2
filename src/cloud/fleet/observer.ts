import type { KubeNode } from "../../kube/node.js";
import { groupIdOf } from "../config/groups.js";
import { keys, ownNotice } from "../config/keys.js";
import { placeIn, placeOf } from "../config/offerings.js";
import { toTemplate } from "../config/template.js";
import type { Fleet } from "./fleet.js";
import type { Instance, Life, Running } from "./instance.js";
import { parseLateResources } from "./late-resources.js";
import { parseLiftTimes } from "./node-manifest.js";
import { groupNamedBy, isLeftByBuiltIn, isOwnedBy } from "./ownership.js";

/** Brings the fleet in line with what the node watch reports. */
export interface Observer {
  upsert(node: KubeNode): void;
  remove(node: KubeNode): void;
  /** A full list has gone through `upsert`: `names` are all the nodes there were at `version`. */
  listed(names: Set<string>, version: string): void;
  /** Looks again at the built-in provider's nodes, after the groups changed. */
  adoptLeftovers(): void;
}

export function createObserver(fleet: Fleet): Observer {
  const { options } = fleet;
  const leftovers = new Map<string, KubeNode>();

  function running(node: KubeNode, previous: Running | undefined): Running {
    const { uid = "", annotations = {} } = node.metadata;
    const heldUntil = annotations[keys.kwok] === undefined ? annotations[keys.readyAt] : undefined;
    const hasNotice = node.spec?.taints?.some(
      // The first release gave its notices no value.
      ({ key, value }) =>
        key === keys.noticeTaint &&
        (value
          ? value === ownNotice
          : fleet.groups.get(groupNamedBy(node) ?? "")?.spec.behaviour.interruption),
    );
    return {
      state: "running",
      uid,
      seenAt: previous?.seenAt ?? options.now(),
      unlabelled: !isOwnedBy(node, options.owner),
      readyAt: heldUntil === undefined ? undefined : Date.parse(heldUntil) || Infinity,
      liftAt: parseLiftTimes(annotations[keys.liftAt]),
      lateResources:
        keys.lateResources in annotations ? parseLateResources(annotations[keys.lateResources]) : undefined,
      unequipped: keys.unequipped in annotations,
      noticedAt: previous?.noticedAt ?? (hasNotice ? options.now() : undefined),
      terms: previous?.terms,
      drainAt: previous?.drainAt,
    };
  }

  function lifeOf(node: KubeNode, previous: Life | undefined): Life {
    const { name, uid, deletionTimestamp } = node.metadata;
    if (deletionTimestamp) return { state: "deleting", uid, deleteAt: 0, sent: true };
    if (previous?.state === "deleting")
      return { ...previous, uid, sent: previous.sent && previous.uid === uid };
    if (fleet.isBuried(name)) return { state: "deleting", uid, deleteAt: 0, sent: false };
    return running(node, previous?.state === "running" ? previous : undefined);
  }

  function discover(node: KubeNode): void {
    // Someone may have edited the group's annotation away; the node is still ours to drain.
    const id = groupNamedBy(node) ?? groupIdOf(node.metadata, fleet.config.settings.grouping) ?? "ungrouped";
    if (!fleet.groups.has(id)) {
      const shape = { template: toTemplate(node), equipment: { slices: [] } };
      const offering = { ...shape, place: placeOf(), pricePerHour: undefined, entry: {}, desired: 0 };
      const sizes = { min: 0, max: 0, desired: 0 };
      fleet.addGroup({ id, ...sizes, ...shape, offerings: [offering], behaviour: {} }).draining = true;
    }
    const { name, labels } = node.metadata;
    const partition =
      labels?.[keys.partition] ?? fleet.group(id).emptiestPartition(fleet.config.settings.partitions);
    fleet.add({ name, groupId: id, partition, place: placeIn(node.metadata), life: lifeOf(node, undefined) });
  }

  function vanish(instance: Instance): void {
    const group = fleet.group(instance.groupId);
    const wasWanted = instance.life.state !== "deleting";
    // A retry of its create may still be on the way.
    if (instance.life.state === "launching") fleet.bury(instance.name);
    fleet.forget(instance);
    if (!wasWanted) return;
    group.growTo(0);
    options.report({ type: "lost", group: group.id });
  }

  function upsert(node: KubeNode): void {
    const { name, labels } = node.metadata;
    const instance = fleet.instances.get(name);
    fleet.pools.upsert(node, fleet.config.settings.gpuLabel);
    const isLeftover = isLeftByBuiltIn(node);
    const isAdoptable = isLeftover && fleet.groups.get(groupNamedBy(node) ?? "")?.draining === false;
    if (isLeftover && !isAdoptable) leftovers.set(name, node);
    else leftovers.delete(name);

    if (!isAdoptable && !isOwnedBy(node, options.owner)) {
      if (instance && "uid" in instance.life && instance.life.uid) vanish(instance);
    } else if (instance) {
      const { life, groupId: group } = instance;
      const partition = labels?.[keys.partition] ?? instance.partition;
      fleet.update(instance, lifeOf(node, life), { partition, place: placeIn(node.metadata) });
      if (life.state === "launching") {
        fleet.group(group).topUpFailures = 0;
        options.report({ type: "registered", group, waitedMs: options.now() - life.requestedAt });
      }
    } else {
      discover(node);
      if (isAdoptable) options.report({ type: "adopted", group: groupNamedBy(node) ?? "" });
    }
  }

  return {
    upsert,
    remove({ metadata: { name, uid } }) {
      fleet.pools.remove(name);
      leftovers.delete(name);
      const instance = fleet.instances.get(name);
      if (instance && "uid" in instance.life && instance.life.uid === uid) vanish(instance);
    },
    listed(names, version) {
      fleet.listedVersion = BigInt(version);
      fleet.pools.keepOnly(names);
      for (const name of leftovers.keys()) if (!names.has(name)) leftovers.delete(name);
      for (const instance of fleet.instances.values()) {
        const { life } = instance;
        const existed =
          life.state === "launching"
            ? life.createdVersion !== undefined && life.createdVersion <= fleet.listedVersion
            : life.state !== "failed" && life.uid !== undefined;
        if (existed && !names.has(instance.name)) vanish(instance);
      }
    },
    adoptLeftovers() {
      for (const node of leftovers.values()) upsert(node);
    },
  };
}
