import type { KubeNode } from "../../kube/node.js";
import { asAdvertised } from "../config/advertised.js";
import type { Config } from "../config/config.js";
import type { Fleet } from "../fleet/fleet.js";
import { slugOf } from "../fleet/group.js";
import type { Group } from "../fleet/group.js";
import { providerIdOf } from "../fleet/instance.js";
import type { Instance, Life } from "../fleet/instance.js";
import { nodeManifest } from "../fleet/node-manifest.js";
import type { PoolGroup } from "../fleet/node-pools.js";
import { nodePricePerHour } from "../fleet/pricing.js";
import { encodeNode } from "./kubernetes-bytes.js";
import { instanceState, messages, nodePoolMark } from "./schema.js";
import type { Encodable } from "./schema.js";

export function describeGroup({ id, min, max, draining }: Group): Encodable<"Group"> {
  return { id, minSize: min, maxSize: max, debug: `${id} (${min}:${max})${draining ? " draining" : ""}` };
}

export function describePool({ id, size }: PoolGroup): Encodable<"Group"> {
  return { id, minSize: size, maxSize: size, debug: nodePoolMark };
}

const groupReplies = new WeakMap<Group, { min: number; max: number; bytes: Buffer }>();

/** Asked once per node in every loop, so it is encoded only when the group changes. */
export function groupReply(group: Group): Buffer {
  const { min, max } = group;
  const cached = groupReplies.get(group);
  if (cached?.min === min && cached.max === max) return cached.bytes;
  const bytes = messages.GroupReply.serialize({ nodeGroup: describeGroup(group) });
  groupReplies.set(group, { min, max, bytes });
  return bytes;
}

// Only this many failed instances carry their message, which keeps the reply under the autoscaler's 4 MiB.
const explainedFailures = 200;

export function instanceList(group: Group, now: number): Buffer {
  let failures = 0;
  const statusOf = (life: Life): Encodable<"InstanceStatus"> => {
    if (life.state !== "failed")
      return { state: instanceState[life.state === "launching" ? "creating" : life.state] };
    const { code, outOfResources } = life.error;
    const message =
      failures++ < explainedFailures
        ? Buffer.from(life.error.message).subarray(0, 500).toString()
        : undefined;
    return { state: instanceState.creating, error: { code, message, errorClass: outOfResources ? 1 : 99 } };
  };
  const isListed = ({ listedAt = 0, life }: Instance): boolean => listedAt <= now || "uid" in life;
  const instances = [...group.instances.values()].filter(isListed).map(({ name, life }) => ({
    id: providerIdOf(name),
    status: statusOf(life),
  }));
  return messages.InstanceList.serialize({ instances });
}

function nodeReply(template: KubeNode): Buffer {
  const node = encodeNode(template);
  return messages.Template.serialize({ oldNode: node, node });
}

// With CSI-aware scheduling, the autoscaler asks for a group's template once per node in every loop.
const sampleReplies = new WeakMap<KubeNode, Buffer>();
const templateReplies = new WeakMap<
  Group,
  { config: Config; partition: string; second: number; bytes: Buffer }
>();

export function poolTemplateReply({ sample }: PoolGroup): Buffer {
  const bytes = sampleReplies.get(sample) ?? nodeReply(sample);
  sampleReplies.set(sample, bytes);
  return bytes;
}

export function templateReply(fleet: Fleet, group: Group): Buffer {
  const { config } = fleet;
  const { partitions, simulation } = config.settings;
  const partition = group.emptiestPartition(partitions);
  const now = fleet.options.now();
  // The template's conditions carry the time, in whole seconds.
  const second = Math.floor(now / 1000);
  const cached = templateReplies.get(group);
  if (cached?.config === config && cached.partition === partition && cached.second === second)
    return cached.bytes;
  const identity = { name: `${slugOf(group.id)}-template`, owner: fleet.options.owner, partition };
  const pricePerHour = nodePricePerHour(group.spec.offerings[0], simulation.rates);
  const template = asAdvertised(group.spec.template, group.spec.behaviour.advertised);
  const bytes = nodeReply(
    nodeManifest({ id: group.id, template }, identity, { now, registerReady: true, pricePerHour }),
  );
  templateReplies.set(group, { config, partition, second, bytes });
  return bytes;
}
