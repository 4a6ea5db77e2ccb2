import type { Span } from "../history/level.js";
import { within } from "../history/level.js";
import type { NodeLife, PodLife, Tally } from "../history/tally.js";
import { atLeast, exactly, unseen } from "./figure.js";
import type { Figure } from "./figure.js";

export const recoveryParts = ["noticing", "deciding", "booting", "scheduling", "starting"] as const;
export type RecoveryPart = (typeof recoveryParts)[number];

/** The time for which one pod was down, from the loss of its node. */
export interface Outage extends Span {
  pod: PodLife;
  lostNode: NodeLife;
  /** The pod that last took its place, if one did. */
  replacement?: PodLife;
  isOver: boolean;
  /** Set if it ended with a pod that runs. They add up to its length. */
  parts?: Record<RecoveryPart, number>;
}

/** A part that was over before the one ahead of it, such as the boot of a node that was there already, takes no time. */
function partsOf(
  from: number,
  replacedAt: number,
  { node, boundAt = 0, runningAt = 0 }: PodLife,
): Outage["parts"] {
  const ends: Record<RecoveryPart, number> = {
    noticing: replacedAt,
    deciding: Math.min(node?.launchedAt ?? node?.bornAt ?? 0, boundAt),
    booting: Math.min(node?.readyAt ?? boundAt, boundAt),
    scheduling: boundAt,
    starting: runningAt,
  };
  let reached = from;
  const lengths = recoveryParts.map((part) => {
    const began = reached;
    reached = Math.max(reached, ends[part]);
    return [part, reached - began];
  });
  return Object.fromEntries(lengths) as Outage["parts"];
}

function outageOf(lost: PodLife, from: number, now: number): Omit<Outage, "lostNode"> {
  // A replacement may itself be lost before it runs.
  let last = lost;
  while (last.successor && (last === lost || last.runningAt === undefined)) last = last.successor;
  if (lost.successor && last.runningAt !== undefined)
    return {
      pod: lost,
      replacement: last,
      from,
      to: last.runningAt,
      isOver: true,
      parts: partsOf(from, lost.successor.bornAt, last),
    };
  const to = last.unwantedAt ?? (last.how === "succeeded" ? last.endedAt : undefined);
  return {
    pod: lost,
    replacement: last === lost ? undefined : last,
    from,
    to: to ?? now,
    isOver: to !== undefined,
  };
}

/** Those that began in the span, longest first. One at its very start belongs to the span before. */
export const outagesIn = ({ displaced }: Tally, span: Span, now: number): Outage[] =>
  within(displaced, span)
    .filter(({ at }) => at > span.from)
    .map(({ at, pod, lostNode }) => ({ ...outageOf(pod, at, now), lostNode }))
    .sort((a, b) => b.to - b.from - (a.to - a.from));

const noOutage = unseen("no running pod lost its node");
const stillDown = "pods were still down at the end";

export function recoveryTime(outages: Outage[]): Figure {
  const [longest] = outages;
  if (!longest) return noOutage;
  const seconds = longest.to - longest.from;
  return outages.every(({ isOver }) => isOver) ? exactly(seconds) : atLeast(seconds, stillDown, true);
}

/** Of the longest outage, so the parts add up to the recovery time. */
export function recoveryPart(outages: Outage[], part: RecoveryPart): Figure {
  const [longest] = outages;
  if (!longest) return noOutage;
  if (outages.some(({ isOver }) => !isOver)) return unseen(stillDown);
  return longest.parts
    ? exactly(longest.parts[part])
    : unseen("the pod that was down longest was no longer wanted before it ran again");
}
