import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import { plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import { saidOf } from "./explanation.js";
import type { Explanation } from "./explanation.js";
import { avoidsFakeNodes } from "./fit.js";
import { explainGroup, liveNodes } from "./group.js";
import { explainNode } from "./node.js";
import { explainPod } from "./pod.js";

const mostKinds = 20;

/** One explanation for each kind of item, the commonest first. */
function byKind<Item>(
  items: Item[],
  kindOf: (item: Item) => string,
  explain: (item: Item) => Explanation,
  noun: string,
): Explanation[] {
  const kinds = new Map<string, Item[]>();
  for (const item of items) {
    const kind = kindOf(item);
    if (!kinds.get(kind)?.push(item)) kinds.set(kind, [item]);
  }
  const sorted = [...kinds.values()].sort((a, b) => b.length - a.length);
  const explained = sorted.slice(0, mostKinds).map((alike) => {
    const explanation = explain(alike[0] as Item);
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

/** The pods that wait for a node, those that wait to run, and those that a controller cannot make. */
export function explainWaitingPods(history: History, { isRunOnly = false } = {}): Explanation[] {
  const { pods, total } = history.census;
  const waiting = [...pods.values()].filter(
    (pod) =>
      pod.runningAt === undefined &&
      pod.endedAt === undefined &&
      !pod.isDaemon &&
      !avoidsFakeNodes(pod.shape) &&
      (!isRunOnly || pod.workload !== undefined),
  );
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

/** Why the provider's nodes, or one group's, are still there. */
export function explainRemainingNodes(history: History, group?: string): Explanation[] {
  const nodes = liveNodes(history).filter(
    (node) => node.group !== undefined && node.group === (group ?? node.group),
  );
  const explained = nodes.map((node) => ({ group: node.group, explanation: explainNode(history, node) }));
  const kindOf = (each: (typeof explained)[number]): string =>
    `${each.group} ${each.explanation.reasons
      .filter(({ at }) => at === undefined)
      .map(({ code }) => code)
      .join()}`;
  return byKind(explained, kindOf, ({ explanation }) => explanation, "node");
}

export function explainGroups(history: History, only?: string): Explanation[] {
  const groups = [...history.census.groups.values()].filter(({ id }) => id === (only ?? id));
  return byKind(
    groups,
    ({ id }) => id,
    (group) => explainGroup(history, group),
    "group",
  );
}

/** `pod/NAMESPACE/NAME`, `node/NAME` or `group/ID`; without one, everything that is waiting or still there. */
export function explainSubject(history: History, subject: string | undefined): Explanation[] {
  if (subject === undefined)
    return [...explainWaitingPods(history), ...explainRemainingNodes(history), ...explainGroups(history)];
  const { pods, nodes, groups } = history.census;
  const [, kind, name = ""] = /^(pod|node|group)s?\/(.+)$/s.exec(subject) ?? [];
  if (!kind) throw new InputError(`"${subject}": write pod/NAMESPACE/NAME, node/NAME or group/ID.`);
  const [pod, node, group] = [
    pods.get(name) ?? pods.get(`default/${name}`),
    nodes.get(name),
    groups.get(name),
  ];
  if (kind === "pod" && pod) return [explainPod(history, pod)];
  if (kind === "node" && node) return [explainNode(history, node)];
  if (kind === "group" && group) return [explainGroup(history, group)];
  const instance = name.replace(/^kwok:/, "");
  const fate = Object.values(history.instances).find(({ examples }) => Object.hasOwn(examples, instance))
    ?.examples[instance];
  if (kind === "node" && fate)
    return [
      {
        subject,
        summary: `Instance ${instance} has no Node.`,
        reasons: [{ by: "provider", code: "no-node", message: fate }],
      },
    ];
  const close = nearest(name, (kind === "pod" ? pods : kind === "node" ? nodes : groups).keys());
  throw new InputError(`No ${kind} "${name}" was seen${close ? `; the nearest is ${kind}/${close}` : ""}.`);
}
