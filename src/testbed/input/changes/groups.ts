import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import type { Progress } from "../../../base/progress.js";
import { parseAmounts } from "../../../base/quantity.js";
import { sumOf } from "../../../base/sum.js";
import type { Document, Fields } from "../../../base/yaml.js";
import type { Input } from "../../../cloud/config/documents.js";
import { groupIdOf } from "../../../cloud/config/groups.js";
import type { GroupSpec } from "../../../cloud/config/groups.js";
import { configOf, patched } from "../../../cloud/config/input.js";
import { keys } from "../../../cloud/config/keys.js";
import { zoneOf } from "../../../cloud/config/offerings.js";
import type { Offering } from "../../../cloud/config/offerings.js";
import type { KubeNode, StringMap } from "../../../kube/node.js";
import type { Guess } from "../prices/apply-prices.js";
import { nameOfKey } from "../prices/price-list.js";
import type { NodeType, NodeTypes } from "./node-types.js";
import type { GroupChange } from "./schema.js";

const typeLabels = [keys.instanceType, "beta.kubernetes.io/instance-type"];

export interface Groups {
  input: Input;
  guesses: Guess[];
}

/** Returns the name by which `changes` knows a group. The groups that `zones` makes share their template's. */
export const changeNameOf = ({ id, template }: GroupSpec, { settings }: Input): string =>
  groupIdOf(template, settings.grouping) ?? id;

/** Returns the input with each Node of the group edited. */
function withNodes(input: Input, name: string, edit: (node: KubeNode) => object): Input {
  const templates = input.templates.map((document): Document => {
    const node = document.value as KubeNode;
    const isOwn = node.metadata && groupIdOf(node.metadata, input.settings.grouping) === name;
    return isOwn ? { ...document, value: edit(node) } : document;
  });
  return { ...input, templates };
}

const annotated = (node: KubeNode, annotations: StringMap): KubeNode => ({
  ...node,
  metadata: { ...node.metadata, annotations: { ...node.metadata.annotations, ...annotations } },
});

const withBehaviours = (input: Input, groups: [id: string, behaviour: Fields][]): Input =>
  patched(input, { simulation: { groups: Object.fromEntries(groups) } }, input.config.source);

function typeFor(offering: Offering, type: string, types: NodeTypes, source: string): NodeType {
  const found = types.find(type, offering);
  if (found === "price")
    throw new InputError(
      `${source}: ${type} has no price for this group's capacityType; add a row for it to the scenario's provider.prices.`,
    );
  if (found !== "size") return found;
  const close = nearest(type, types.names);
  throw new InputError(
    `${source}: there is no type "${type}"${close ? `; the nearest is "${close}"` : ""}. For a new one, add a row with its cpu and memory to the scenario's provider.prices.`,
  );
}

/** Returns how many nodes of the type hold as much as the group starts with. No zone loses its last node. */
function sizeAs({ allocatable }: NodeType, { offerings, desired }: GroupSpec): number {
  const room = parseAmounts(allocatable);
  const placed = offerings.filter((each) => each.desired > 0);
  const needs = ["cpu", "memory"].map((name) => {
    const amountOf = ({ template }: Offering): number =>
      parseAmounts(template.status.allocatable).get(name) ?? 0;
    const unplaced = desired - sumOf(placed, (each) => each.desired);
    const all = placed.reduce(
      (sum, each) => sum + each.desired * amountOf(each),
      unplaced * amountOf(offerings[0]),
    );
    return Math.ceil(all / (room.get(name) ?? Infinity) - 1e-9);
  });
  return Math.max(...needs, new Set(placed.map(({ place }) => zoneOf(place))).size);
}

function retyped(
  { input, guesses }: Groups,
  name: string,
  members: [GroupSpec, ...GroupSpec[]],
  typeOf: (offering: Offering) => NodeType,
): Groups {
  const { capacity, allocatable, instanceType, arch } = typeOf(members[0].offerings[0]);
  const reshaped = withNodes(input, name, (node) => {
    const { labels = {} } = node.metadata;
    const own = typeLabels.filter((key) => key in labels || key === keys.instanceType);
    const metadata = {
      ...node.metadata,
      labels: {
        ...labels,
        ...Object.fromEntries(own.map((key) => [key, instanceType])),
        ...(arch && { "kubernetes.io/arch": arch }),
      },
    };
    const status = { ...node.status, capacity, allocatable };
    // A group that goes by the type's label keeps its name.
    return annotated(
      { ...node, metadata, status },
      own.includes(input.settings.grouping.key) ? { [keys.group]: name } : {},
    );
  });
  const behaviours = members.map(({ id, offerings, behaviour }): [string, Fields] => {
    const prices = new Map(offerings.map((each) => [each.entry, typeOf(each).pricePerHour]));
    const entries = [...prices].map(([entry, pricePerHour]) => ({
      ...entry,
      desired: undefined,
      pricePerHour,
    }));
    return [id, behaviour.offerings ? { offerings: entries } : { pricePerHour: entries[0]?.pricePerHour }];
  });
  const own = members.flatMap(({ id, offerings }) =>
    offerings.flatMap((offering): Guess[] => {
      const type = typeOf(offering);
      const { pricePerHour } = type;
      return type.isGuessed
        ? [{ group: id, place: offering.place, type: nameOfKey(type), pricePerHour }]
        : [];
    }),
  );
  return {
    input: withBehaviours(reshaped, behaviours),
    guesses: [...guesses.filter(({ group }) => !members.some(({ id }) => id === group)), ...own],
  };
}

/** Makes one change. The group starts within its new limits, as a cloud would bring it there. */
export function changeGroup(
  groups: Groups,
  name: string,
  change: GroupChange,
  { types, source, warn }: { types: NodeTypes; source: string; warn: Progress },
): Groups {
  const { input } = groups;
  const all = configOf(input).groups;
  const [group, ...others] = all.filter((each) => changeNameOf(each, input) === name);
  if (!group) {
    const names = all.map((each) => changeNameOf(each, input));
    throw new InputError(`${source}: there is no group "${name}"; the nearest is "${nearest(name, names)}".`);
  }
  const { min = group.min, max = group.max, type } = change;
  if (min > max)
    throw new InputError(`${source}: the minimum of ${min} is above the maximum of ${max}; change both.`);
  const isRetyped =
    type !== undefined && group.offerings.some(({ template }) => template.labels[keys.instanceType] !== type);
  if (!isRetyped && min === group.min && max === group.max) return groups;

  const typeOf = (offering: Offering): NodeType => typeFor(offering, type ?? "", types, `${source}.type`);
  const first = isRetyped ? typeOf(group.offerings[0]) : undefined;
  if (first?.derivedFrom)
    warn(
      `${source}.type: ${type} is guessed from ${first.derivedFrom}; check that it exists, and add its price, cpu and memory to provider.prices`,
    );
  const size = first ? sizeAs(first, group) : group.desired;
  const [least, most] = [first ? min : (change.min ?? 0), first ? max : (change.max ?? Infinity)];
  const desired = Math.min(Math.max(size, least), most);
  const sizes = { [keys.min]: String(min), [keys.max]: String(max), [keys.desired]: String(desired) };
  const changed = first ? retyped(groups, name, [group, ...others], typeOf) : groups;
  return { ...changed, input: withNodes(changed.input, name, (node) => annotated(node, sizes)) };
}
