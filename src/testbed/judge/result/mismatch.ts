import { changesIn } from "../figures/model-error.js";
import type { Span } from "../history/level.js";
import type { Tally } from "../history/tally.js";

/** What opened a gap between the model's nodes and the cluster's. A removal is a "fall" if the load fell before it. */
export type Cause =
  | "start"
  | "hole"
  | "lacked"
  | "slow-fall"
  | "fast-fall"
  | "more-added"
  | "fewer-added"
  | "removal";

/** A time in which the model had more nodes than the cluster throughout, or fewer. */
export interface Stretch extends Span {
  /** The widest gap; negative if the model had fewer. */
  most: number;
  nodeSeconds: number;
  byCause: Map<Cause, number>;
}

/** A node may go this long after the fall that freed it. */
const longestDelay = 3600;

function hasFallen({ usedCpu, usedMemory }: Tally, at: number, since: number): boolean {
  const span = { from: Math.max(since, at - longestDelay), to: at };
  return [usedCpu, usedMemory].some((level) => level.at(at) < 0.98 * level.peak(span));
}

function causeAt(tally: Tally, at: number, span: Span, gap: number, began: number): Cause {
  const { nodes, observed } = tally;
  if (at === span.from) return span.from > began ? "hole" : "start";
  const lower = gap > 0 ? observed : nodes;
  if (lower.at(at) >= lower.before(at)) return gap > 0 ? "more-added" : "fewer-added";
  if (!hasFallen(tally, at, began)) return "removal";
  return gap > 0 ? "slow-fall" : "fast-fall";
}

/** Each node of a gap is put down to the move that opened it. The comparison `began` at this span or before it. */
export function stretchesOf(tally: Tally, span: Span, began: number, isLacked: boolean): Stretch[] {
  const { nodes, observed } = tally;
  const times = changesIn(tally, span);
  const stretches: Stretch[] = [];
  let [open, before] = [new Map<Cause, number>(), 0];
  for (const [index, from] of times.entries()) {
    const [gap, to] = [nodes.at(from) - observed.at(from), times[index + 1] ?? span.to];
    if (gap * before <= 0) {
      [open, before] = [new Map(), 0];
      if (gap === 0) continue;
      stretches.push({ from, to, most: 0, nodeSeconds: 0, byCause: new Map() });
    }
    const growth = Math.abs(gap) - Math.abs(before);
    if (growth > 0) {
      const cause = isLacked ? "lacked" : causeAt(tally, from, span, gap, began);
      open.set(cause, (open.get(cause) ?? 0) + growth);
    } else for (const [cause, count] of open) open.set(cause, (count * gap) / before);
    const stretch = stretches.at(-1) as Stretch;
    stretch.to = to;
    stretch.nodeSeconds += Math.abs(gap) * (to - from);
    if (Math.abs(gap) > Math.abs(stretch.most)) stretch.most = gap;
    for (const [cause, count] of open)
      stretch.byCause.set(cause, (stretch.byCause.get(cause) ?? 0) + count * (to - from));
    before = gap;
  }
  return stretches;
}
