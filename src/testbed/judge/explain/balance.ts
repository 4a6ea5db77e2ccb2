import { mayDropBalancingFlags } from "../../../autoscaler/balancing.js";
import { differenceFinder } from "../../../autoscaler/similarity.js";
import type { ComparedNode, Difference } from "../../../autoscaler/similarity.js";
import { groupBy } from "../../../base/order.js";
import { countGpus } from "../../../base/quantity.js";
import { sumOf } from "../../../base/sum.js";
import { allOf, formatPercent, someOf } from "../../../base/wording.js";
import type { GroupFacts } from "../../record/events.js";
import { optionsOf } from "../history/group-options.js";
import type { History } from "../history/history.js";
import { templateInUse } from "./advertised.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { amountOf } from "./fit.js";
import { daemonSetsOn } from "./new-node.js";

/** Instance types of one size differ by less than this, and two sizes by more. */
const sameSizeWithin = 0.15;

const gpusOf = ({ allocatable }: GroupFacts): number => countGpus(new Map(Object.entries(allocatable)));

const areOfOneSize = (a: GroupFacts, b: GroupFacts): boolean =>
  gpusOf(a) === gpusOf(b) &&
  ["cpu", "memory"].every((name) => {
    const amounts = [a, b].map(({ allocatable }) => allocatable[name] ?? 0);
    return Math.min(...amounts) >= (1 - sameSizeWithin) * Math.max(...amounts);
  });

const spotWord = /(?<![a-z]|(?<![a-z])non?[-_])(spot|preemptible|interruptible)(instances?)?(?![a-z])/i;

/** Users mark spot groups with labels of their own, so any label that says so counts. */
const isSpot = ({ labels, behaviour }: GroupFacts): boolean =>
  behaviour.interruption !== undefined ||
  Object.entries(labels).some(
    ([key, value]) => spotWord.test(value) || (spotWord.test(key) && !/^(false|no)$/i.test(value)),
  );

/** Returns the node by which the autoscaler compares the group. */
function comparedNodeOf(history: History, group: GroupFacts): ComparedNode {
  const kind = templateInUse(history, group) ?? group;
  const { labels, allocatable, capacity = {} } = kind;
  const daemons = daemonSetsOn(history, kind);
  const free = ["cpu", "memory"].map(
    (name) =>
      [name, (allocatable[name] ?? 0) - sumOf(daemons, ([, { requests }]) => requests[name] ?? 0)] as const,
  );
  return {
    labels,
    capacity: new Map(Object.entries(capacity)),
    allocatable: new Map(Object.entries(allocatable)),
    free: new Map(free),
  };
}

const labelsIn = (differences: Difference[]): string[] =>
  differences.flatMap((each) => ("label" in each ? each.label : []));

const measures = {
  "memory-difference-ratio": "",
  "max-allocatable-difference-ratio": "allocatable ",
  "max-free-difference-ratio": "free ",
};

/** Labels that say how a node is paid for, such as eks.amazonaws.com/capacityType. */
const capacityTypeKey = /capacity.?type|lifecycle|scalesetpriority|provisioning|spot|preempt|interruptible/i;

const byOneLabel =
  "replace the other balancing flags by --balancing-label. Each set of groups that is to be balanced then needs its own value of that label";

/** Returns the advice to pass these flags, unless they could also balance spot with on-demand. */
function loosening(history: History, args: string[], ignored: string[]): string {
  if (mayDropBalancingFlags(history.tuning.version)) return byOneLabel;
  const mixed = mergedWithSpot(history, ignored);
  return mixed
    ? `first add a new label that only the spot groups have. Without one, ${args.join(" ")} could also balance ${mixed.map(({ id }) => id).join(" with ")}`
    : `pass ${args.join(" ")}`;
}

/** `unlike` are the groups that differ in an amount. The first is told of in full, and the fix covers all. */
function resourceReason(history: History, unlike: [GroupFacts, Difference[]][]): Reason | undefined {
  const [first, ...others] = unlike;
  if (!first) return undefined;
  const amountsIn = (differences: Difference[]): Extract<Difference, { resource: string }>[] =>
    differences.filter((each) => "resource" in each);
  const amounts = amountsIn(unlike.flatMap(([, differences]) => differences));
  // One difference in capacity mostly comes back in what is allocatable and what is free.
  const texts = [...groupBy(amountsIn(first[1]), ({ resource }) => resource).values()].map(
    ([{ resource, amounts: pair, share, flag, limit }]) => {
      const both = pair
        .map((amount) => (amount === undefined ? "none listed" : amountOf(resource, amount)))
        .join(" against ");
      return flag
        ? `their ${measures[flag]}${resource} differs by ${formatPercent(share)} (${both}), and --${flag} allows ${formatPercent(limit)}`
        : `their ${resource} differs (${both}), and must be the same`;
    },
  );
  const ratios = [...groupBy(amounts, ({ flag }) => flag)].map(
    ([flag, own]) => `--${flag}=${Math.ceil(100 * Math.max(...own.map(({ share }) => share))) / 100}`,
  );
  const more =
    others.length > 0
      ? `. Its resources also differ from those of ${someOf(others.map(([{ id }]) => id))}`
      : "";
  return lasting(
    "unlike-resources",
    `it is not balanced with ${first[0].id}: ${texts.join("; ")}${more}`,
    `If they are meant to be balanced, ${amounts.every(({ flag }) => flag) ? loosening(history, ratios, []) : `give them one instance type. Or ${byOneLabel}`}.`,
  );
}

/** Returns a spot and an on-demand group that would be balanced if these labels were ignored, which holds for the whole cluster. */
function mergedWithSpot({ cluster, tuning }: History, ignored: string[]): GroupFacts[] | undefined {
  const differencesOf = differenceFinder(tuning.flags);
  const bare: ComparedNode = { labels: {}, capacity: new Map(), allocatable: new Map() };
  const remainingLabelsOf = ({ labels }: GroupFacts): string =>
    labelsIn(differencesOf({ ...bare, labels }, bare))
      .flatMap((key) => (ignored.includes(key) ? [] : `${key}=${labels[key]}`))
      .sort()
      .join();
  for (const alike of groupBy(cluster.groups.values(), remainingLabelsOf).values()) {
    const onDemand = alike.filter((each) => !isSpot(each));
    for (const spot of alike.filter(isSpot)) {
      const other = onDemand.find((each) => areOfOneSize(spot, each));
      if (other) return [spot, other];
    }
  }
  return undefined;
}

function labelReason(history: History, others: string, labels: string[]): Reason | undefined {
  if (labels.length === 0) return undefined;
  const message = `it is not balanced with ${others}: they differ in the ${labels.length > 1 ? "labels" : "label"} ${someOf(labels)}`;
  // The two flags exclude each other, and these labels were chosen to keep groups apart.
  if (history.tuning.flags.all("balancing-label").length > 0)
    return passing("unlike-labels", message, "See --balancing-label.");
  const paidBy = labels.filter((key) => capacityTypeKey.test(key));
  if (paidBy.length > 0)
    return passing(
      "unlike-labels",
      `${message}. We do not advise ignoring ${allOf(paidBy)}, as such a label can tell spot from on-demand`,
    );
  const fix = loosening(
    history,
    labels.map((key) => `--balancing-ignore-label=${key}`),
    labels,
  );
  return lasting("unlike-labels", message, `If they are meant to be balanced, ${fix}.`);
}

/** Says why a scale-up is not shared with the groups whose nodes are of the same size. */
export function balanceReasons(history: History, group: GroupFacts): Reason[] {
  const { flags } = history.tuning;
  // Spot and on-demand groups are kept apart on purpose.
  const peers = [...history.cluster.groups.values()].filter(
    (other) => other !== group && areOfOneSize(group, other) && isSpot(other) === isSpot(group),
  );
  const namesOf = (some: GroupFacts[]): string => someOf(some.map(({ id }) => id));
  if (peers.length === 0) return [];
  if (!flags.isOn("balance-similar-node-groups"))
    return [
      passing(
        "not-balancing",
        `its nodes are of the same size as those of ${namesOf(peers)}, but without --balance-similar-node-groups each scale-up goes to one group`,
      ),
    ];
  if (optionsOf(group).zeroOrMaxNodeScaling)
    return [
      passing(
        "not-balancing",
        "it has zeroOrMaxNodeScaling, so a scale-up of it is never shared with another group",
      ),
    ];
  const differencesOf = differenceFinder(flags);
  const own = comparedNodeOf(history, group);
  const against = new Map(peers.map((other) => [other, differencesOf(own, comparedNodeOf(history, other))]));
  const peersWith = (key: "label" | "resource"): GroupFacts[] =>
    peers.filter((other) => against.get(other)?.some((each) => key in each));
  const labelsAgainst = (other: GroupFacts): string[] => labelsIn(against.get(other) ?? []);
  // A group that is paid for otherwise must not cost the others their advice.
  const byPayment = groupBy(peersWith("label"), (other) =>
    labelsAgainst(other).some((key) => capacityTypeKey.test(key)),
  );
  return [
    resourceReason(
      history,
      peersWith("resource").map((other) => [other, against.get(other) ?? []]),
    ),
    ...[false, true].map((isPaidOtherwise) => {
      const some = byPayment.get(isPaidOtherwise) ?? [];
      return labelReason(history, namesOf(some), [...new Set(some.flatMap(labelsAgainst))]);
    }),
  ].filter((reason) => reason !== undefined);
}
