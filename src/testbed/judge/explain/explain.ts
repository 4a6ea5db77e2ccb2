import { groupBy } from "../../../base/order.js";
import { sumOf } from "../../../base/sum.js";
import { allOf, formatMoney, plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { causeOf, holdersOf, isStuck, saidOf } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { createFallbackFinder } from "./fallback.js";
import { avoidsFakeNodes } from "./fit.js";
import { explainGroup } from "./group.js";
import { liveNodes } from "./growth.js";
import { explainNode } from "./node.js";
import { pinCodes } from "./pins.js";
import { createPlanner } from "./planner.js";
import { explainPod } from "./pod.js";

const mostKinds = 50;

/** A DaemonSet's pod counts once the scheduler has turned it down, as each new node has some on their way. */
export const waitingPods = ({ cluster, statements: { notes } }: History): PodLife[] =>
  [...cluster.pods.values()].filter(
    (pod) =>
      pod.runningAt === undefined &&
      pod.endedAt === undefined &&
      (pod.isDaemon ? !pod.node && notes.has(`pod/${pod.id}`) : !avoidsFakeNodes(pod.shape)),
  );

/** Explains each workload's pods that wait for a node, and its pods that wait to run. The commonest come first. */
export function explainPodsByKind(history: History, pods: PodLife[]): Explanation[] {
  const kinds = [
    ...groupBy(pods, ({ workload, id, node }) => `${workload ?? id} ${node === undefined}`).values(),
  ];
  const explained = kinds
    .sort((a, b) => b.length - a.length)
    .slice(0, mostKinds)
    .map((alike) => {
      const { summary, ...rest } = explainPod(history, alike[0]);
      const more = alike.length > 1 ? ` It is one of ${alike.length} such pods.` : "";
      return { ...rest, summary: summary + more, pods: alike.length };
    });
  const rest = kinds.slice(mostKinds).flat().length;
  const summary = `Not shown: ${plural(rest, "more pod")} of other workloads.`;
  return rest > 0 ? [...explained, { subject: "cluster", summary, reasons: [], pods: rest }] : explained;
}

/** Returns the one cause of a wait. Where the pod is confined to a zone, the message begins with that. */
export function causeOfWait({ summary, reasons }: Explanation): Pick<Reason, "code" | "message" | "fix"> {
  const pins = reasons.filter(({ code }) => pinCodes.has(code));
  const others = reasons.filter((reason) => !pins.includes(reason));
  const { code = "unknown", message = summary, fix } = causeOf({ reasons: others }) ?? others.at(-1) ?? {};
  return { code, message: [...pins.map((pin) => pin.message), message].join("; "), fix };
}

/** The pods that a controller cannot make. */
export function explainUncreated(history: History, count: number): Explanation[] {
  const reasons = saidOf(history, "cluster").filter(({ by }) => by === "controller");
  return count > 0
    ? [{ subject: "cluster", summary: `${plural(count, "wanted pod")} not created.`, reasons }]
    : [];
}

export function explainWaitingPods(
  history: History,
  isWanted: (pod: PodLife) => boolean = () => true,
): Explanation[] {
  return [
    ...explainPodsByKind(history, waitingPods(history).filter(isWanted)),
    ...explainUncreated(history, history.cluster.total.uncreated.value),
  ];
}

const costOf = ({ nodes = [] }: Explanation): number => sumOf(nodes, ({ costPerMonth }) => costPerMonth);

/** Why the provider's nodes, or some of them, are still there: by cause, with those that are stuck first, and then the dearest. */
export function explainRemainingNodes(
  history: History,
  isWanted: (node: NodeLife) => boolean = () => true,
): Explanation[] {
  const planner = createPlanner(history);
  const each = liveNodes(history)
    .filter((node) => node.group !== undefined && isWanted(node))
    .map((node) => explainNode(history, node, planner))
    .sort((a, b) => costOf(b) - costOf(a));
  return [...groupBy(each, (one) => `${causeOf(one)?.code} ${isStuck(one)}`).values()]
    .map(([dearest, ...others]) => {
      const all = { ...dearest, nodes: [dearest, ...others].flatMap(({ nodes = [] }) => nodes) };
      const cost = formatMoney(
        costOf(all),
        all.nodes.some(({ isGuessed }) => isGuessed),
      );
      const more = ` ${causeOf(all)?.code === "unknown" ? "No cause is known for" : "The same kind of cause keeps"} ${plural(others.length, "more node")}; the ${others.length + 1} together cost ${cost} a month.`;
      const holders = holdersOf(all.nodes);
      const kind = causeOf(all)?.code === "min-size" ? "groups" : "budgets";
      const whose = holders.length > 1 ? ` The ${kind} are ${allOf(holders)}.` : "";
      return { ...all, summary: dearest.summary + (others.length > 0 ? more : "") + whose };
    })
    .sort((a, b) => Number(isStuck(b)) - Number(isStuck(a)) || costOf(b) - costOf(a));
}

/** Reasons that are much the same for every group are given once. */
const commonReasons = new Set(["expander", "unlike-labels", "not-balancing"]);

export function explainGroups(history: History, only?: string): Explanation[] {
  const groups = [...history.cluster.groups.values()].filter(({ id }) => id === (only ?? id));
  const findFallback = createFallbackFinder(history);
  const given = new Set<string>();
  const isNew = ({ by, code }: Reason): unknown =>
    by !== "inference" || !commonReasons.has(code) || (!given.has(code) && given.add(code));
  const explained = groups.slice(0, mostKinds).map((group) => {
    const explanation = explainGroup(history, group, findFallback);
    return { ...explanation, reasons: explanation.reasons.filter(isNew) };
  });
  const summary = `Not shown: ${plural(groups.length - mostKinds, "more group")}.`;
  return groups.length > mostKinds ? [...explained, { subject: "cluster", summary, reasons: [] }] : explained;
}
