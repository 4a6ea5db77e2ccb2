import { sumOf } from "../../../base/sum.js";
import type { Priorities } from "../../../autoscaler/clues.js";
import { patternFor } from "../../../autoscaler/group-names.js";
import { groupBy } from "../../../base/order.js";
import { matcherOf } from "../../../autoscaler/priorities.js";
import { someOf } from "../../../base/wording.js";
import type { Evidence } from "../evidence/evidence.js";
import { createHomeFinder } from "../evidence/homes.js";
import type { NodeKind } from "../evidence/homes.js";
import { shareOf } from "../evidence/packing.js";
import type { Amounts } from "../evidence/samples.js";
import { ofFlags } from "./proposal.js";
import type { Proposal } from "./proposal.js";

/** A pod on a node that the run added, and the kinds of node that it could have had. */
interface Choice {
  requests: Amounts;
  taken: NodeKind;
  others: NodeKind[];
}

const costOn = ({ pricePerHour, room }: NodeKind, requests: Amounts): number =>
  pricePerHour * shareOf(requests, room);

function choicesIn({ history, samples, config, span }: Evidence): Choice[] {
  const homesOf = createHomeFinder(history, samples);
  const growing = new Set(config.groups.filter(({ min, max }) => min < max).map(({ id }) => id));
  return samples.flatMap(({ nodes }) =>
    nodes.flatMap((taken) =>
      taken.pods.flatMap(({ pod: { shape, node } }) => {
        const others = homesOf(shape).filter(({ group }) => group !== taken.group && growing.has(group));
        return (node?.bornAt ?? 0) > span.from && others.length > 0
          ? { requests: shape.requests, taken, others }
          : [];
      }),
    ),
  );
}

/** Returns the groups in tiers, from the cheapest for these pods to those that none of them fits. */
function tiersOf(ids: string[], choices: Choice[]): string[][] {
  const total = Object.fromEntries(
    ["cpu", "memory"].map((name) => [name, sumOf(choices, ({ requests }) => requests[name] ?? 0)]),
  );
  const kinds = groupBy(
    new Set(choices.flatMap(({ taken, others }) => [taken, ...others])),
    ({ group }) => group,
  );
  const costOf = (id: string): number => {
    const own = kinds.get(id) ?? [];
    return Number((sumOf(own, (kind) => costOn(kind, total)) / own.length || Infinity).toPrecision(2));
  };
  return [...groupBy(ids, costOf)].sort(([a], [b]) => Number(a > b) - Number(a < b)).map(([, tier]) => tier);
}

const prioritiesOf = (tiers: string[][], nameOf: (id: string) => string): Priorities =>
  Object.fromEntries(tiers.map((tier, index) => [10 * (tiers.length - index), tier.map(nameOf)]));

function prefersSpot({ scenario, history, spotGroups }: Evidence): boolean {
  const [top = []] = Object.entries(scenario.priorities ?? {})
    .sort(([a], [b]) => Number(b) - Number(a))
    .map(([, patterns]) => patterns);
  return (
    history.tuning.flags.text("expander").includes("priority") &&
    spotGroups.some((id) => top.some((each) => matcherOf(each)(id)))
  );
}

/** Most clouds' providers have no price expander, so a cheaper choice is written as priorities. */
export function expanderProposals(evidence: Evidence): Proposal[] {
  const { history, samples, config, spotGroups, scenario } = evidence;
  const choices = choicesIn(evidence);
  const gainOn = (isOpen: (group: string) => boolean): number =>
    sumOf(choices, ({ requests, taken, others }) => {
      const costs = others.filter(({ group }) => isOpen(group)).map((kind) => costOn(kind, requests));
      return Math.max(0, costOn(taken, requests) - Math.min(...costs));
    }) / samples.length;
  const isOnDemand = (id: string): boolean => !spotGroups.includes(id);
  const spot = tiersOf(spotGroups, choices);
  const onDemand = tiersOf(config.groups.map(({ id }) => id).filter(isOnDemand), choices);
  const evidenceText = `New nodes came in ${someOf([...new Set(choices.map(({ taken }) => taken.group))])}, for pods that fit other groups too.`;
  function ranking(id: string, kind: "expander" | "spot", tiers: string[][], worth: number): Proposal {
    const { settings, handover, who } = ofFlags({ expander: "priority,least-waste" });
    return {
      id,
      kind,
      slot: "expander",
      title: `Prefer groups in this order: ${someOf(
        tiers.map((tier) => tier.join(" or ")),
        4,
      )}`,
      evidence: evidenceText,
      who,
      remark:
        [
          scenario.priorities && "This replaces today's priorities.",
          kind === "spot" &&
            "Spot nodes can be taken away, which the runs show only if the scenario has interruptions.",
        ]
          .filter(Boolean)
          .join(" ") || undefined,
      worth,
      settings: { ...settings, "autoscaler.priorities": prioritiesOf(tiers, patternFor) },
      handover: { ...handover, priorities: prioritiesOf(tiers, String) },
    };
  }
  const today = history.tuning.flags.text("expander");
  const gain = gainOn(isOnDemand);
  const expander = today.includes("priority") ? "priority,least-waste" : "least-waste";
  const leastWaste: Proposal = {
    id: "least-waste",
    kind: "expander",
    slot: "expander",
    title: `Change the expander from ${today} to ${expander}`,
    evidence: evidenceText,
    worth: gain / 2,
    ...ofFlags({ expander }),
  };
  const isSpotFirst = prefersSpot(evidence);
  return [
    ...(today && !/least-waste|price/.test(today) ? [leastWaste] : []),
    ranking(
      "cheapest-first",
      "expander",
      isSpotFirst ? [...spot, ...onDemand] : [...onDemand, ...spot],
      gain,
    ),
    ...(isSpotFirst
      ? []
      : [
          ranking(
            "spot-first",
            "spot",
            [...spot, ...onDemand],
            gainOn((id) => !isOnDemand(id)),
          ),
        ]),
  ];
}
