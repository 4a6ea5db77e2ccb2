import { groupBy } from "../../../base/order.js";
import { causeOfWait } from "../explain/explain.js";
import type { Reason } from "../explain/explanation.js";
import { explainPod } from "../explain/pod.js";
import { outagesIn } from "../figures/recovery.js";
import type { Outage } from "../figures/recovery.js";
import type { History } from "../history/history.js";
import { Level } from "../history/level.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import type { Result } from "./result-schema.js";

interface Loss {
  node: NodeLife;
  /** When the node got its notice, or else when it went. */
  at: number;
  pods: Outage[];
}

/** Nodes that are taken together do not all get their notice in the same instant. */
const togetherSeconds = 10;

const podOutages = ({ cluster, now }: History): Outage[] =>
  outagesIn(cluster.total, { from: -Infinity, to: now }, now);
const rising = (times: (number | undefined)[]): number[] =>
  times.flatMap((time) => time ?? []).sort((a, b) => a - b);

type Down = NonNullable<Result["outages"][number]["down"]>;

function takersOf(pods: Outage[], from: number): Down["tookOver"] {
  const homes = pods.flatMap(({ parts, replacement }) => (parts && replacement?.node) ?? []);
  return [...groupBy(homes, ({ group = "other nodes" }) => group)]
    .map(([group, own]) => ({
      group,
      pods: own.length,
      newNodes: new Set(own.filter(({ bornAt }) => bornAt > from)).size,
    }))
    .sort((a, b) => b.newNodes - a.newNodes || b.pods - a.pods);
}

function whyDown(history: History, pod: PodLife | undefined): Pick<Reason, "code" | "message" | "fix"> {
  if (!pod || pod.endedAt !== undefined)
    return { code: "not-replaced", message: "its controller has made no pod in its place" };
  return pod.node
    ? { code: "starting", message: `it has a place on ${pod.node.name}, and has not started yet` }
    : causeOfWait(explainPod(history, pod));
}

const stayersOf = (history: History, pods: Outage[]): Down["stillDown"] =>
  [
    ...groupBy(
      pods.filter(({ isOver }) => !isOver),
      ({ pod: { workload = "" } }) => workload,
    ),
  ]
    .map(([workload, own]) => {
      // A pod without a node is the one that holds up the rest, as in a StatefulSet.
      const waiting = own.find(({ replacement }) => replacement && !replacement.node) ?? own[0];
      const { code: cause, message, fix } = whyDown(history, waiting.replacement);
      const start =
        waiting.pod.how === "preempted" ? "it was preempted by a pod that had lost its node; " : "";
      return { workload, pods: own.length, cause, message: start + message, fix };
    })
    .sort((a, b) => b.pods - a.pods);

function describe(history: History, losses: Loss[]): Result["outages"][number] {
  const { now } = history;
  const from = losses[0]?.at ?? 0;
  const nodes = losses.map(({ node }) => node);
  const pods = losses.flatMap((loss) => loss.pods);
  const gone = rising(nodes.map(({ goneAt }) => goneAt));
  const began = rising(pods.map(({ from }) => from));
  const ended = rising(pods.map(({ to }) => to));
  const [longest] = pods.toSorted((a, b) => b.to - b.from - (a.to - a.from));
  const byGroup = [...groupBy(nodes, ({ group }) => group)]
    .flatMap(([group, own]) =>
      group === undefined
        ? []
        : { group, nodes: own.length, lost: own.filter(({ goneAt }) => goneAt !== undefined).length },
    )
    .sort((a, b) => b.nodes - a.nodes);
  const isOver = pods.every((each) => each.isOver);
  return {
    from,
    to: Math.max(gone.length < nodes.length ? now : (gone.at(-1) ?? 0), ended.at(-1) ?? 0),
    noticeAt: rising(nodes.map(({ noticedAt }) => noticedAt))[0],
    nodes: nodes.length,
    lost: gone[0] === undefined ? undefined : { nodes: gone.length, from: gone[0], to: gone.at(-1) ?? 0 },
    groups: byGroup.map(({ group }) => group),
    byGroup,
    down: longest && {
      pods: pods.length,
      givenUp: pods.filter((each) => each.isOver && !each.parts).length,
      from: began[0] ?? 0,
      to: ended.at(-1) ?? 0,
      isOver,
      longest: longest.to - longest.from,
      parts: isOver ? longest.parts : undefined,
      tookOver: takersOf(pods, from),
      stillDown: stayersOf(history, pods),
    },
  };
}

/** Nodes that were taken at one time are one outage, however long others' pods are still down. */
export function outagesOf(history: History): Result["outages"] {
  const { cluster, now } = history;
  const podsByNode = groupBy(podOutages(history), ({ lostNode }) => lostNode);
  const interrupted = [...cluster.nodes.values()].filter(({ wasInterrupted }) => wasInterrupted);
  const losses = [...new Set([...interrupted, ...podsByNode.keys()])]
    .map((node): Loss => ({
      node,
      at: node.noticedAt ?? node.goneAt ?? now,
      pods: podsByNode.get(node) ?? [],
    }))
    .sort((a, b) => a.at - b.at);
  const together: Loss[][] = [];
  for (const [index, loss] of losses.entries())
    if (loss.at - (losses[index - 1]?.at ?? -Infinity) <= togetherSeconds) together.at(-1)?.push(loss);
    else together.push([loss]);
  return together.map((each) => describe(history, each));
}

/** Undefined if no pod was ever down. */
export function podsDownIn(history: History): Level | undefined {
  const steps = podOutages(history).flatMap(({ from, to, isOver }) => [
    { at: from, step: 1 },
    ...(isOver ? [{ at: to, step: -1 }] : []),
  ]);
  const level = new Level();
  for (const { at, step } of steps.sort((a, b) => a.at - b.at)) level.add(at, step);
  return steps.length > 0 ? level : undefined;
}
