import { groupBy } from "../../../base/order.js";
import { outagesIn } from "../figures/recovery.js";
import type { Outage } from "../figures/recovery.js";
import type { History } from "../history/history.js";
import { Level } from "../history/level.js";
import type { Span } from "../history/level.js";
import type { NodeLife } from "../history/tally.js";
import type { Result } from "./result-schema.js";

type Episode = Span & { nodes: NodeLife[]; pods: Outage[] };

/** Nodes that are taken together do not all go in the same instant. */
const togetherSeconds = 10;

const podOutages = ({ census, now }: History): Outage[] =>
  outagesIn(census.total, { from: -Infinity, to: now }, now);
const least = (times: number[]): number | undefined => times.toSorted((a, b) => a - b)[0];

function describe({ from, to, nodes, pods }: Episode): Result["outages"][number] {
  const lost = nodes.filter(({ goneAt }) => goneAt !== undefined);
  const [longest] = pods.toSorted((a, b) => b.to - b.from - (a.to - a.from));
  const isOver = pods.every((each) => each.isOver);
  return {
    from,
    to,
    noticeAt: least(nodes.flatMap(({ noticedAt }) => noticedAt ?? [])),
    lostAt: least(lost.flatMap(({ goneAt }) => goneAt ?? [])),
    nodes: nodes.length,
    groups: [...groupBy(nodes, ({ group }) => group)]
      .sort(([, a], [, b]) => b.length - a.length)
      .flatMap(([group]) => group ?? []),
    pods: pods.length,
    down: longest && {
      from: least(pods.map((each) => each.from)) ?? from,
      to: pods.reduce((last, each) => Math.max(last, each.to), from),
      isOver,
      longest: longest.to - longest.from,
      parts: isOver ? longest.parts : undefined,
    },
  };
}

/** Losses whose notices, or whose pods' times down, overlap are one outage. */
export function outagesOf(history: History): Result["outages"] {
  const { census, now } = history;
  const podsByNode = groupBy(podOutages(history), ({ pod }) => pod.node as NodeLife);
  const interrupted = [...census.nodes.values()].filter(({ wasInterrupted }) => wasInterrupted);
  const losses = [...new Set([...interrupted, ...podsByNode.keys()])].map((node): Episode => {
    const [pods = [], goneAt] = [podsByNode.get(node), node.goneAt ?? now];
    return {
      from: Math.min(node.noticedAt ?? goneAt, ...pods.map(({ from }) => from)),
      to: Math.max(goneAt, ...pods.map(({ to }) => to)),
      nodes: [node],
      pods: [...pods],
    };
  });
  const episodes: Episode[] = [];
  for (const loss of losses.sort((a, b) => a.from - b.from)) {
    const last = episodes.at(-1);
    if (last && loss.from <= last.to + togetherSeconds) {
      last.to = Math.max(last.to, loss.to);
      last.nodes.push(...loss.nodes);
      last.pods.push(...loss.pods);
    } else episodes.push(loss);
  }
  return episodes.map(describe);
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
