import { sumOf } from "../../../base/sum.js";
import type { History } from "../../judge/history/history.js";
import { entryOf } from "../../judge/history/tallies.js";
import { createHomeFinder } from "./homes.js";
import { meanOver } from "./samples.js";
import type { Amounts, Sample } from "./samples.js";

/**
 * Returns the cost per hour of a run's requests if packing were perfect. Each pod pays for a resource on the cheapest node
 * that it fits. Groups that share pods make a pool, which costs as much as its dearest resource.
 */
export function floorOf(history: History, samples: Sample[]): number {
  const homesOf = createHomeFinder(history, samples);
  return meanOver(samples, ({ nodes }) => {
    const pools = new Map<string, string>();
    const poolOf = (group: string): string => (pools.has(group) ? poolOf(pools.get(group) as string) : group);
    const bills = nodes.flatMap((node) =>
      node.pods.map(({ pod: { shape } }) => {
        const homes = [node, ...homesOf(shape)];
        for (const { group } of homes)
          if (poolOf(group) !== poolOf(node.group)) pools.set(poolOf(group), poolOf(node.group));
        const priceOf = (name: string): number =>
          Math.min(...homes.map(({ pricePerHour, room }) => pricePerHour / (room[name] ?? 0)));
        const asked = Object.entries(shape.requests).filter(([, amount]) => amount > 0);
        return {
          group: node.group,
          costs: asked.map(([name, amount]) => [name, amount * priceOf(name)] as const),
        };
      }),
    );
    const totals = new Map<string, Amounts>();
    for (const { group, costs } of bills) {
      const total = entryOf(totals, poolOf(group), (): Amounts => ({}));
      for (const [name, cost] of costs) if (cost < Infinity) total[name] = (total[name] ?? 0) + cost;
    }
    return sumOf(totals.values(), (total) => Math.max(0, ...Object.values(total)));
  });
}
