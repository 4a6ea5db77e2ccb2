import type { Priorities } from "./clues.js";
import { matcherOf } from "./priorities.js";

/** A lab's group, and the real autoscaler's name for that group. */
export interface NamedGroup {
  id: string;
  cloudName: string;
}

/** Stands for every cloud name in an anonymised import. */
export const anonymousName = "(anonymised)";

export interface Limits {
  min: number;
  max: number;
}

/** GCE names a group by its URL. */
export const lastPart = (name: string): string => name.slice(name.lastIndexOf("/") + 1);

/** Cuts off the random ending by which a machine's name, or a MachineSet's, differs from its owner's. */
export const stemOf = (name: string): string => name.replace(/-[a-z0-9]+$/, "");

/** A value of --nodes. Hetzner's has a type and a region before the name. */
export function parseNodesFlag(text: string): { name: string; limits: Limits } | undefined {
  const [, min, max, name] = /^(\d+):(\d+):(?:[\w-]+:[\w-]+:)?(.+)$/.exec(text) ?? [];
  return name ? { name, limits: { min: Number(min), max: Number(max) } } : undefined;
}

/** Returns the priority expander's pattern for this group alone. */
export const patternFor = (name: string): string => `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;

/** The real patterns match the cloud's names, which a lab's groups do not have. `unmatched` match none. */
export function prioritiesFor(
  written: Priorities,
  groups: NamedGroup[],
): { priorities: Priorities; unmatched: [priority: string, pattern: string][] } {
  const unmatched: [string, string][] = [];
  const entries = Object.entries(written).map(([priority, patterns]): [string, string[]] => {
    const matching = new Set<NamedGroup>();
    for (const pattern of patterns) {
      const matches = matcherOf(pattern);
      const own = groups.filter(({ cloudName }) => matches(cloudName));
      if (own.length === 0) unmatched.push([priority, pattern]);
      for (const group of own) matching.add(group);
    }
    return [priority, groups.filter((each) => matching.has(each)).map(({ id }) => patternFor(id))];
  });
  return { priorities: Object.fromEntries(entries), unmatched };
}
