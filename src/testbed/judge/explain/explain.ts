import { groupBy } from "../../../base/order.js";
import { formatMoney, plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { saidOf } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";
import { avoidsFakeNodes } from "./fit.js";
import { explainGroup, liveNodes } from "./group.js";
import { explainNode } from "./node.js";
import { explainPod } from "./pod.js";
import { createRoomFinder } from "./room.js";

const mostKinds = 50;

/** One explanation for each kind of item, the commonest first. */
function byKind<Item>(
  items: Item[],
  kindOf: (item: Item) => string,
  explain: (item: Item) => Explanation,
  noun: string,
): Explanation[] {
  const sorted = [...groupBy(items, kindOf).values()].sort((a, b) => b.length - a.length);
  const explained = sorted.slice(0, mostKinds).map((alike) => {
    const explanation = explain(alike[0]);
    return alike.length > 1
      ? {
          ...explanation,
          summary: `${explanation.summary} So it is with ${plural(alike.length - 1, `more ${noun}`)}.`,
        }
      : explanation;
  });
  const rest = sorted.slice(mostKinds).flat().length;
  return rest > 0
    ? [
        ...explained,
        {
          subject: "cluster",
          summary: `${plural(rest, `more ${noun}`)} of other kinds are not shown.`,
          reasons: [],
        },
      ]
    : explained;
}

/** A DaemonSet's pod counts once the scheduler has turned it down, as each new node has some on their way. */
export const waitingPods = ({ census, notes }: History): PodLife[] =>
  [...census.pods.values()].filter(
    (pod) =>
      pod.runningAt === undefined &&
      pod.endedAt === undefined &&
      (pod.isDaemon ? !pod.node && notes.has(`pod/${pod.id}`) : !avoidsFakeNodes(pod.shape)),
  );

/** The pods that wait for a node, those that wait to run, and those that a controller cannot make. */
export function explainWaitingPods(
  history: History,
  isWanted: (pod: PodLife) => boolean = () => true,
): Explanation[] {
  const { total } = history.census;
  const waiting = waitingPods(history).filter(isWanted);
  const explained = byKind(
    waiting,
    ({ workload, id, node }) => `${workload ?? id} ${node === undefined}`,
    (pod) => explainPod(history, pod),
    "pod",
  );
  if (total.uncreated.value === 0) return explained;
  const reasons = saidOf(history, "cluster").filter(({ by }) => by === "controller");
  return [
    ...explained,
    { subject: "cluster", summary: `${plural(total.uncreated.value, "wanted pod")} not created.`, reasons },
  ];
}

const isStuck = ({ reasons }: Explanation): boolean => reasons.some(({ isLasting }) => isLasting);
export const costOf = ({ nodes = [] }: Explanation): number =>
  nodes.reduce((sum, { costPerMonth }) => sum + costPerMonth, 0);
/** Of a node. What was said of it comes first, and its cause is the first of the rest. */
export const causeOf = ({ reasons }: Explanation): Reason | undefined =>
  reasons.find(({ isLasting }) => isLasting) ?? reasons.find(({ at }) => at === undefined);

/** Why the provider's nodes, or some of them, are still there: by cause, with those that are stuck first, and then the dearest. */
export function explainRemainingNodes(
  history: History,
  isWanted: (node: NodeLife) => boolean = () => true,
): Explanation[] {
  const findRoom = createRoomFinder(history);
  const each = liveNodes(history)
    .filter((node) => node.group !== undefined && isWanted(node))
    .map((node) => explainNode(history, node, findRoom))
    .sort((a, b) => costOf(b) - costOf(a));
  return [...groupBy(each, (one) => `${causeOf(one)?.code} ${isStuck(one)}`).values()]
    .map(([dearest, ...others]) => {
      const all = { ...dearest, nodes: [dearest, ...others].flatMap(({ nodes = [] }) => nodes) };
      const more = ` The same cause keeps ${plural(others.length, "more node")}, for ${formatMoney(costOf(all))} a month in all.`;
      return { ...all, summary: dearest.summary + (others.length > 0 ? more : "") };
    })
    .sort((a, b) => Number(isStuck(b)) - Number(isStuck(a)) || costOf(b) - costOf(a));
}

export function explainGroups(history: History, only?: string): Explanation[] {
  const groups = [...history.census.groups.values()].filter(({ id }) => id === (only ?? id));
  return byKind(
    groups,
    ({ id }) => id,
    (group) => {
      const explanation = explainGroup(history, group);
      // The expander's rule is the same for all.
      const isNew = ({ by, code }: Reason): boolean =>
        group === groups[0] || by !== "inference" || code !== "expander";
      return { ...explanation, reasons: explanation.reasons.filter(isNew) };
    },
    "group",
  );
}
