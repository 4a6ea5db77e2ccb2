import { InputError } from "../../../base/errors.js";
import { sumOf } from "../../../base/sum.js";
import { keys } from "../../../cloud/config/keys.js";
import type { ObservedRow } from "../trace/observed-file.js";
import type { ImportedGroup } from "./groups.js";
import type { Notes } from "./notes.js";
import type { PastNodes } from "./past-nodes.js";
import { resizedGroup } from "./rewind.js";
import type { Start, Wish } from "./rewind.js";

/** The groups share a total in the dump's proportions, as far as their limits allow. */
function shared(total: number, groups: ImportedGroup[]): Map<string, Wish[]> {
  const parts = groups.map((group) => ({ ...group, count: group.nodes.length }));
  const lacking = total - sumOf(parts, ({ count }) => count);
  const by = Math.sign(lacking);
  const driftOf = ({ count, nodes }: (typeof parts)[number]): number =>
    Math.abs((count + by) / nodes.length - 1);
  for (let left = Math.abs(lacking); left > 0; left--) {
    const [next] = parts
      .filter(({ count, min, max, nodes }) => nodes.length > 0 && (by > 0 ? count < max : count > min))
      .sort((a, b) => driftOf(a) - driftOf(b));
    if (!next) break;
    next.count += by;
  }
  return new Map(parts.map(({ id, count }) => [id, [{ count }]]));
}

/** Each with the nodes that it had at the start, or as soon as that is known. */
export function groupsAtStart(
  { recording, shares }: PastNodes,
  { groups, podsByNode }: Start,
): ImportedGroup[] {
  const { period, name, partial } = recording;
  const first = Array.from({ length: period.points - 1 }).findIndex((_, index) => recording.isWholeAt(index));
  if (first < 0)
    throw new InputError(
      `the query "${name}" has no whole answer${partial.size > 0 ? ` (${[...partial].join("; ")})` : ""}, so the groups' sizes are not known. Ask again, or for another time.`,
    );
  recording.checkStart(first);
  const counted = shares.map((share) => ({ ...share, count: Math.round(share.values[first] || 0) }));
  const countOf = (wishes: Wish[]): number => sumOf(wishes, ({ count }) => count);
  const guessed = counted[0]?.group === "" ? shared(countOf(counted), groups) : undefined;
  return groups.map((group) => {
    const wishes = guessed?.get(group.id) ?? counted.filter((each) => each.group === group.id);
    if (group.machines.length > 0) return resizedGroup(group, wishes, podsByNode);
    return wishes[0] ? { ...group, earlier: { ...wishes[0], count: countOf(wishes) } } : group;
  });
}

/** Where the nodes of that time are not as the dump's groups can have them. */
export function noteMisfits(
  { shares }: PastNodes,
  rows: ObservedRow[],
  groups: ImportedGroup[],
  notes: Notes,
): void {
  const byId = new Map(groups.map((group) => [group.id, group]));
  const note = (name: string, what: string): void => notes.add(what, { kind: "written group", name });
  for (const { group: name, nodes } of rows) {
    if (!name || nodes === undefined) continue;
    const { machines = [], min = 0, max = 0 } = byId.get(name) ?? {};
    if (machines.length === 0 && nodes > 0)
      note(name, "a check will miss their nodes of that time, as the dump has none to take their shape from");
    else if (machines.length > 0 && (nodes < min || nodes > max))
      note(
        name,
        min === max
          ? "their size changed in that time, but no autoscaler scales them, so they keep that of its start"
          : "their size in that time left the limits that they have in groups.yaml",
      );
  }
  for (const { group, type, zone } of shares) {
    const { machines = [] } = byId.get(group) ?? {};
    const isKnown =
      (!type || machines.some(({ labels }) => labels[keys.instanceType] === type)) &&
      (!zone || machines.some(({ zones }) => zones.has(zone)));
    if (machines.length > 0 && !isKnown)
      notes.add(
        "a check may be off, as the dump's types and zones stand in for these of that time; add them as offerings",
        {
          kind: "written group",
          name: `${group} (${[type, zone].filter(Boolean).join(" in ")})`,
        },
      );
  }
}
