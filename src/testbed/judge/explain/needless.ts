import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { allOf, plural } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { GroupFacts, PodShape } from "../../record/events.js";
import type { Entry } from "../history/decisions.js";
import type { History } from "../history/history.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { inWords, mendTemplate, templateInUse } from "./advertised.js";
import type { Reason } from "./explanation.js";
import { lackedFor, mendLateness } from "./late-resources.js";
import { daemonSetsOn, fitsNodes, misfitsOnNew } from "./new-node.js";
import type { NodeKind } from "./new-node.js";

/** A scale-up that one of the cloud's quirks brought about. */
export interface Needless {
  scaleUp: Entry;
  /** The price of one of its nodes. */
  pricePerHour: number;
  code: "template-misled" | "template-too-small" | "late-resource";
  /** The words that follow "as". */
  cause: string;
  fix: string;
  /** How many of its nodes are extra at most. */
  count: number;
  /** False if other pods may have needed some of its nodes. */
  isWhole: boolean;
}

type Finder = (
  history: History,
  group: GroupFacts,
  /** The pods that waited, by their shape. */
  waiting: [PodLife, ...PodLife[]][],
  scaleUp: Entry,
) => Omit<Needless, "scaleUp" | "pricePerHour"> | undefined;

const nameOf = ({ workload, id }: PodLife): string => (workload ? `pods of ${workload}` : id);

const misledByTemplate: Finder = (history, group, waiting, { at, count = 1 }) => {
  const template = templateInUse(history, group, at);
  const shown = template
    ? waiting
        .map(([first]) => first)
        .filter(({ shape }) => misfitsOnNew(history, shape, template).length === 0)
    : [];
  if (!shown[0] || shown.some((pod) => fitsNodes(history, pod.shape, group))) return undefined;
  return {
    code: "template-misled",
    cause: `${nameOf(shown[0])} fit the group's template, but not its nodes: ${inWords(misfitsOnNew(history, shown[0].shape, group))}`,
    fix: mendTemplate,
    count,
    isWhole: true,
  };
};

/** Returns how many such pods an empty node of this kind takes. */
function placesFor(history: History, { requests }: PodShape, kind: NodeKind): number {
  const daemons = daemonSetsOn(history, kind);
  const fits = Object.entries(requests).map(([name, asked]) => {
    const free = (kind.allocatable[name] ?? 0) - sumOf(daemons, ([, shape]) => shape.requests[name] ?? 0);
    return asked > 0 ? Math.floor(free / asked + 1e-9) : Infinity;
  });
  return Math.min((kind.allocatable.pods ?? Infinity) - daemons.length, ...fits);
}

/** Such pods can need more nodes than their requests do. */
const keepsApart = ({ hasHostPorts, antiAffinity = [], spreadKeys = [] }: PodShape): boolean =>
  hasHostPorts === true ||
  [...spreadKeys, ...antiAffinity.map(({ topologyKey }) => topologyKey)].includes(keys.hostname);

const misledBySize: Finder = (history, group, waiting, { at, count = 1 }) => {
  const template = templateInUse(history, group, at);
  if (!template) return undefined;
  const kinds = waiting
    .filter(
      ([{ shape }]) =>
        misfitsOnNew(history, shape, template).length === 0 && fitsNodes(history, shape, group),
    )
    .map((pods) => ({
      pods,
      planned: placesFor(history, pods[0].shape, template),
      real: placesFor(history, pods[0].shape, group),
    }));
  if (kinds.some(({ pods: [{ shape }] }) => keepsApart(shape))) return undefined;
  const understated = kinds.find(({ planned, real }) => planned < real);
  const needed = Math.ceil(sumOf(kinds, ({ pods, real }) => pods.length / real));
  if (!understated || needed >= count) return undefined;
  return {
    code: "template-too-small",
    cause: `the group's template has room for ${understated.planned} of the ${nameOf(understated.pods[0])}, and a node for ${understated.real}`,
    fix: mendTemplate,
    count: count - needed,
    isWhole: kinds.length === 1,
  };
};

/** The autoscaler tells of a scale-up as it calls the provider, and the two reach a run in either order. */
const slackSeconds = 1;

const misledByLateness: Finder = (history, group, waiting, scaleUp) => {
  const { at, count = 1 } = scaleUp;
  // The oldest and the newest pod of each shape stand for the rest.
  const served = waiting.flatMap((alike) =>
    fitsNodes(history, alike[0].shape, group) ? [alike[0], ...alike.slice(-1)] : [],
  );
  // A live cluster gives a node's times in whole seconds, so it can seem older than the scale-up that brought it.
  const isFirst = !history.decisions
    .about(`group/${group.id}`)
    .some((each) => each.kind === "scale-up" && each !== scaleUp && each.at <= at);
  const isOwn = ({ group: id, bornAt }: NodeLife): boolean =>
    isFirst && id === group.id && at - bornAt < slackSeconds;
  const misleading = [...history.cluster.nodes.values()].flatMap((node) => {
    const { lateResources, readyAt = Infinity, goneAt = Infinity } = node;
    const home = history.cluster.groups.get(node.group ?? "");
    if (!lateResources || !home || readyAt > at || goneAt <= at || isOwn(node)) return [];
    // A pod that came after the node was asked for may need another in any case.
    const misled = served.filter(
      ({ bornAt, shape }) =>
        bornAt <= (node.launchedAt ?? node.bornAt) &&
        lackedFor(history, node, shape, at).length > 0 &&
        fitsNodes(history, shape, home),
    );
    if (!misled[0]) return [];
    const worths = lackedFor(history, node, misled[0].shape, at).map(
      (name) => (home.allocatable[name] ?? 0) / (group.allocatable[name] ?? Infinity),
    );
    return [{ node, pod: misled[0], misled, newNodes: Math.max(...worths) }];
  });
  if (!misleading[0]) return undefined;
  const { node, pod } = misleading[0];
  const lacked = lackedFor(history, node, pod.shape, at);
  const packed = Math.max(1, Math.ceil(sumOf(misleading, ({ newNodes }) => newNodes)));
  // The pods of several late nodes may be unable to share a larger one.
  const most = sumOf(misleading, ({ newNodes }) => Math.max(1, Math.ceil(newNodes)));
  const allMisled = new Set(misleading.flatMap(({ misled }) => misled));
  return {
    code: "late-resource",
    cause: `${node.name} was Ready without its ${allOf(lacked)}, so the autoscaler saw no room for ${nameOf(pod)}`,
    fix: mendLateness(lacked),
    count: Math.min(count, most),
    isWhole: count <= packed && served.every((each) => allMisled.has(each)),
  };
};

export function needlessScaleUps(history: History, only?: string): Needless[] {
  const { groupChanges, pods } = history.cluster;
  if (
    !groupChanges.some(({ groups }) => groups.some((each) => each.advertised ?? each.behaviour.resourceDelay))
  )
    return [];
  const decisions = only === undefined ? history.decisions.entries : history.decisions.about(`group/${only}`);
  return decisions.flatMap((scaleUp) => {
    const { kind, at } = scaleUp;
    const { groups = [] } = groupChanges.findLast((change) => change.at <= at) ?? groupChanges[0] ?? {};
    const group = kind === "scale-up" && groups.find(({ id }) => id === scaleUp.group);
    if (!group) return [];
    const waiting = [...pods.values()].filter(
      ({ bornAt, boundAt, endedAt, isDaemon }) =>
        !isDaemon && bornAt <= at && (boundAt ?? endedAt ?? Infinity) > at,
    );
    const kinds = [...groupBy(waiting, ({ shape }) => shape).values()];
    const found = [misledByTemplate, misledByLateness, misledBySize].flatMap(
      (find) => find(history, group, kinds, scaleUp) ?? [],
    );
    return found[0] ? { scaleUp, pricePerHour: group.pricePerHour, ...found[0] } : [];
  });
}

const inferred = ({ code, fix, scaleUp: { at } }: Needless, message: string): Reason => ({
  by: "inference",
  code,
  message,
  fix,
  at,
});

const priceOf = (some: Needless[]): number => sumOf(some, ({ count, pricePerHour }) => count * pricePerHour);

/** Returns one reason for each group and quirk, in the words of its first scale-up. The dearest come first. */
export const needlessReasons = (all: Needless[]): Reason[] =>
  [...groupBy(all, ({ code, scaleUp }) => `${scaleUp.group} ${code}`).values()]
    .sort((a, b) => priceOf(b) - priceOf(a))
    .map((own) => {
      const [first] = own;
      const nodes = plural(
        sumOf(own, ({ count }) => count),
        "extra node",
      );
      return inferred(
        first,
        `the autoscaler asked ${first.scaleUp.group} for ${own.every(({ isWhole }) => isWhole) ? "" : "up to "}${nodes}, beyond what pods needed, as ${first.cause}`,
      );
    });

/** Says why the node came, if that was for a quirk. */
export function extraNodeReasons(history: History, { group, launchedAt, bornAt }: NodeLife): Reason[] {
  if (group === undefined) return [];
  const askedAt = launchedAt ?? bornAt;
  const origin = history.decisions
    .about(`group/${group}`)
    .filter(({ kind, at }) => kind === "scale-up" && at <= askedAt + slackSeconds)
    .sort((a, b) => Math.abs(a.at - askedAt) - Math.abs(b.at - askedAt))[0];
  return needlessScaleUps(history, group)
    .filter(({ scaleUp }) => scaleUp === origin)
    .map((each) =>
      inferred(
        each,
        each.isWhole
          ? `it is an extra node, which came as ${each.cause}`
          : `it may be an extra node: up to ${each.count} of its scale-up came as ${each.cause}`,
      ),
    );
}
