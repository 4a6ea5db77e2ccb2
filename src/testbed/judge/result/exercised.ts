import type { Activity } from "../../../autoscaler/flag-activities.js";
import type { DecisionKind } from "../../../autoscaler/decision-kinds.js";
import type { Decision } from "../history/decisions.js";
import type { History } from "../history/history.js";
import { removedIn } from "../history/removals.js";
import { gpuOf } from "../history/utilisation.js";
import type { Result } from "./result-schema.js";

/** A node that takes this long to be Ready is no longer just starting, for the autoscaler. */
const startUpSeconds = 15 * 60;

/** By activity, the groups in which the autoscaler met with it in the measured time. A warm-up is in no figure. */
export function exercisedIn(history: History): Result["exercised"] {
  const { measuredFrom: from = Infinity, now, cluster } = history;
  const decided = (...kinds: DecisionKind[]): Decision[] =>
    history.decisions.entries.filter(({ at, kind }) => at >= from && kinds.includes(kind));
  const removed = removedIn(history, { from, to: now });
  const span = { from, to: now };
  const mostNodes = history.tuning.flags.number("max-nodes-total");
  const isAtLimit =
    (mostNodes > 0 && cluster.total.nodes.peak(span) >= mostNodes) ||
    decided("refusal").some(({ message }) => /max cluster .*limit reached|exceeded quota/.test(message));
  const found: Record<Activity, { group?: string }[]> = {
    "scale-up": decided("scale-up"),
    "scale-down": removed,
    drain: decided("eviction").filter(({ reason }) => reason === "Evicted"),
    "gpu-scale-down": removed.filter(gpuOf),
    "failed-launch": decided("failure", "backoff", "give-up"),
    "unready-node": [...cluster.nodes.values()].filter(
      ({ bornAt, readyAt = now, goneAt = now }) =>
        goneAt >= from && Math.min(readyAt, goneAt) - bornAt >= startUpSeconds,
    ),
    "group-limit": [...cluster.groups.values()].flatMap(({ id, max }) =>
      (cluster.byGroup.get(id)?.nodes.peak(span) ?? 0) >= max ? { group: id } : [],
    ),
    "cluster-limit": isAtLimit ? [{}] : [],
  };
  return Object.fromEntries(
    Object.entries(found)
      .filter(([, all]) => all.length > 0)
      .map(([activity, all]) => [activity, [...new Set(all.flatMap(({ group }) => group ?? []))]]),
  );
}
