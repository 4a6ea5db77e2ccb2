import { countGpus, parseAmounts } from "../../../base/quantity.js";
import { formatPercent } from "../../../base/wording.js";
import type { GroupSpec } from "../../../cloud/config/groups.js";
import { keys } from "../../../cloud/config/keys.js";
import { zoneOf } from "../../../cloud/config/offerings.js";
import { NodeTypes } from "../../input/changes/node-types.js";
import type { NodeType } from "../../input/changes/node-types.js";
import { isArmType, isBurstableType, sizeOfType } from "../../input/clouds/instance-sizes.js";
import type { PodLife } from "../../judge/history/tally.js";
import { usedResources } from "../../record/events.js";
import type { UsedResource } from "../../record/events.js";
import type { Evidence } from "../evidence/evidence.js";
import { asToday, nodesIn, nodesToHold, podsOn } from "../evidence/packing.js";
import { meanOver } from "../evidence/samples.js";
import type { Amounts, SampledNode } from "../evidence/samples.js";
import { scalableGroups } from "./minimums.js";
import { ofGroup } from "./proposal.js";
import type { Proposal } from "./proposal.js";
import { stateIn } from "./state.js";

/** On paper a type must save this share of its group's cost, as real packing takes some of that back. */
const leastGain = 0.05;
/** Every family has the powers of two in this range of cores. */
const [fewestCores, mostCores] = [2, 16];

/** Returns the types that could stand in for the group's. */
function typesFor({ offerings: [offering] }: GroupSpec, types: NodeTypes): NodeType[] {
  const { labels, status } = offering.template;
  const current = labels[keys.instanceType] ?? "";
  const size = sizeOfType(current);
  const kin = [0.5, 2].flatMap((factor) => {
    const cores = (size?.cores ?? 0) * factor;
    return size && cores >= fewestCores && cores <= mostCores && Number.isInteger(Math.log2(cores))
      ? size.nameOf(cores)
      : [];
  });
  const own = types.find(current, offering);
  return [...new Set([...types.names, ...kin])].flatMap((name) => {
    const type = types.find(name, offering);
    if (name === current || typeof type === "string" || typeof own === "string") return [];
    const gpus = countGpus(parseAmounts(status.capacity));
    // The name of a type tells neither which GPU it has, nor what that can do.
    const isAlike =
      gpus === 0 &&
      countGpus(parseAmounts(type.capacity)) === 0 &&
      (type.arch ?? own.arch) === own.arch &&
      isArmType(name) === isArmType(current) &&
      !isBurstableType(name);
    return isAlike && (type.derivedFrom ?? !type.isGuessed) ? type : [];
  });
}

/** Whether every one of these pods is known to use no more of a resource than it requests. */
function areWithinRequests({ result }: Evidence, pods: PodLife[], resource: UsedResource): boolean {
  return [...new Set(pods.map(({ workload = "" }) => workload))].every(
    (workload) =>
      (resource === "cpu"
        ? result.cpuUse[workload]?.unrequested
        : result.workloads[workload]?.unservedMemoryGiB) === 0,
  );
}

/** Pods may live on what they do not request. So a type may have less of one resource to the other only if none does. */
function keepsUnrequested(
  { allocatable }: NodeType,
  like: SampledNode,
  isWithin: (resource: UsedResource) => boolean,
): boolean {
  const growthOf = (name: UsedResource): number =>
    (parseAmounts(allocatable).get(name) ?? 0) / (like.allocatable[name] ?? Infinity);
  const most = Math.max(...usedResources.map(growthOf));
  return usedResources.every((name) => growthOf(name) >= 0.8 * most || isWithin(name));
}

/** Returns the room that the DaemonSets of such a node would leave on one of this type. */
function roomOn({ allocatable }: NodeType, like: SampledNode): Amounts {
  const taken = (name: string): number => (like.allocatable[name] ?? 0) - (like.room[name] ?? 0);
  return Object.fromEntries(
    [...parseAmounts(allocatable)].map(([name, amount]) => [name, amount - taken(name)]),
  );
}

/** Such a pod may fit no node of another type, and a run would not show it for a label of the type's family. */
const selectsType = ({ shape: { nodeSelector = {}, terms = [] } }: PodLife): boolean =>
  [
    ...Object.keys(nodeSelector),
    ...terms.flatMap(({ matchExpressions = [] }) => matchExpressions.map(({ key }) => key)),
  ].some((key) => /\/(instance|machine|sku)-/.test(key));

/** Proposes for each group the type on which its pods pack cheapest. */
export function sizeProposals(evidence: Evidence): Proposal[] {
  const { config, scenario, result } = evidence;
  // Guessed prices say nothing of which type is cheaper.
  if ("cost" in result.guessed) return [];
  const types = new NodeTypes(config, scenario.prices, scenario.guesses);
  const hasState = stateIn(scenario);
  const samples = evidence.samples.filter((_, index) => index % 6 === 0);
  // A new type would rid a group of its cordoned and protected nodes, which is no saving of the type's.
  const marked = scenario.steps.flatMap(({ task }) =>
    task.do === "place"
      ? task.nodes.filter(({ states, pods }) => states.length > 0 || pods.some(({ isUnready }) => isUnready))
      : [],
  );
  return [...scalableGroups(evidence)].flatMap(([name, [group, other]]) => {
    const like = samples
      .flatMap((sample) => nodesIn(sample, group.id))
      .sort((a, b) => (a.room.cpu ?? 0) - (b.room.cpu ?? 0))[0];
    if (other || !like || marked.some((node) => node.group === group.id)) return [];
    const zones = new Set(group.offerings.map(({ place }) => zoneOf(place))).size;
    const scaled = (count: number, room: Amounts): number =>
      Math.ceil((count * (like.allocatable.cpu ?? 0)) / (room.cpu ?? Infinity) - 0.05);
    const minOn = (type: NodeType): number =>
      Math.max(
        scaled(group.min, Object.fromEntries(parseAmounts(type.allocatable))),
        Math.min(group.min, zones),
      );
    const costOn = (room: Amounts, pricePerHour: number, min: number): number =>
      meanOver(
        samples,
        (sample) =>
          pricePerHour * Math.max(min, nodesToHold(podsOn(nodesIn(sample, group.id)), room, asToday)),
      );
    const today = costOn(like.room, like.pricePerHour, group.min);
    const pods = samples.flatMap((sample) => podsOn(nodesIn(sample, group.id)));
    if (pods.some(selectsType)) return [];
    const [best] = typesFor(group, types)
      .filter((type) =>
        keepsUnrequested(type, like, (resource) => areWithinRequests(evidence, pods, resource)),
      )
      .map((type) => ({ type, cost: costOn(roomOn(type, like), type.pricePerHour, minOn(type)) }))
      .sort((a, b) => a.cost - b.cost);
    if (!best || best.cost > today * (1 - leastGain)) return [];
    const { type, cost } = best;
    const min = minOn(type);
    const max = Math.max(min, scaled(group.max, Object.fromEntries(parseAmounts(type.allocatable))));
    const before = [...new Set(group.offerings.map(({ template }) => template.labels[keys.instanceType]))];
    const { handover, ...parts } = ofGroup(name, { type: type.instanceType, min, max });
    return {
      id: `${name}-type-${type.instanceType}`,
      // To replace a node is to evict its pods, whatever protects them.
      kind: pods.some(hasState) ? ("stateful" as const) : ("node-size" as const),
      // A minimum counts nodes of one size, so it is not tried together with a new type.
      slot: `group ${name}`,
      title: `Move ${name} from ${before.join(" and ")} to ${type.instanceType}, with ${min} to ${max} nodes`,
      evidence: `On paper, its pods pack ${formatPercent(1 - cost / today)} cheaper on that type.`,
      remark: [
        "Every node of the group is replaced once. No run shows a change in processors, network or disks.",
        type.derivedFrom && `The type's size or price is guessed from ${type.derivedFrom}.`,
        before.length > 1 && "One type runs out of stock sooner than several.",
      ]
        .filter(Boolean)
        .join(" "),
      worth: today - cost,
      ...parts,
      handover: {
        ...handover,
        byHand: [
          `Replace the nodes of the group ${name} with ${type.instanceType}, and change its limits only with that.`,
        ],
      },
    };
  });
}
