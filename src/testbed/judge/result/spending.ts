import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { causeOf, holdersOf } from "../explain/explanation.js";
import type { Explanation } from "../explain/explanation.js";
import { holders } from "../explain/holders.js";
import type { History } from "../history/history.js";
import type { Use } from "../history/spending.js";
import type { Result } from "./result-schema.js";

/** By node, what the explanations say holds it. */
const holdsIn = (remaining: Explanation[]): Map<string, Use> =>
  new Map(
    remaining.flatMap((explanation) => {
      const use = causeOf(explanation)?.code ?? "";
      const held = use in holders ? (explanation.nodes ?? []) : [];
      return held.map((node): [string, Use] => [node.name, { use, holders: node.holders ?? [] }]);
    }),
  );

/**
 * The parts of `cost`, dearest first. The autoscaler names only the first obstacle that it meets, so the last spell of each
 * of the `remaining` nodes goes to the cause in its explanation.
 */
export function spendingOf(
  { spending, measuredFrom, now }: History,
  cost: number | null,
  remaining: Explanation[],
): Result["spending"] {
  if (measuredFrom === undefined || !cost) return [];
  const span = { from: measuredFrom, to: now };
  const areas = new Map<Use, number>(
    [...spending.parts.values()].map((part) => [part, part.level.area(span)]),
  );
  // A node that was reported late counts from a little later here, so the parts are scaled to the cost.
  const whole = sumOf(areas.values(), (area) => area);
  const holds = holdsIn(remaining);
  for (const [{ name }, { rests }] of spending.spells) {
    const hold = holds.get(name);
    if (!hold) continue;
    for (const [part, rest] of rests) areas.set(part, (areas.get(part) ?? 0) - rest.area(span));
    areas.set(
      hold,
      sumOf(rests.values(), (rest) => rest.area(span)),
    );
  }
  const spent = [...areas].filter(([, area]) => area > whole * 1e-9);
  return [...groupBy(spent, ([{ use }]) => use)]
    .map(([use, parts]) => {
      const names = holdersOf(parts.map(([part]) => part));
      return {
        use,
        cost: (cost * sumOf(parts, ([, area]) => area)) / whole,
        ...(names.length > 0 && { holders: names }),
      };
    })
    .sort((a, b) => b.cost - a.cost);
}
