import { formatTime } from "../../../base/wording.js";
import type { GroupFacts } from "../../record/events.js";
import { optionsOf, settingFor, timerSeconds } from "../history/group-options.js";
import type { History } from "../history/history.js";
import type { NodeLife } from "../history/tally.js";
import { passing, when } from "./explanation.js";
import type { Reason } from "./explanation.js";

export function cooldownReason(
  { decisions, now, metrics, tuning: { flags } }: History,
  group: string,
): Reason | undefined {
  const isLocal = flags.isOn("scale-down-delay-type-local");
  for (const [kind, flag] of [
    ["scale-up", "scale-down-delay-after-add"],
    ["scale-down", "scale-down-delay-after-delete"],
  ] as const) {
    const last = decisions.entries.findLast(
      (each) => each.kind === kind && (!isLocal || each.group === group),
    );
    const left = (last?.at ?? -Infinity) + flags.seconds(flag) - now;
    if (last && left > 0)
      return passing(
        "cooldown",
        `no node is removed for another ${formatTime(left)}, after the ${kind} ${when(last.at)}`,
        `See --${flag}.`,
      );
  }
  if (!metrics.isInCooldown) return undefined;
  return {
    by: "autoscaler",
    code: "cooldown",
    message:
      "scale-down is in cooldown: after its own start, a scale-up or a failed scale-down, or while pods are about to be scheduled",
  };
}

function clusterMinimumReason({ cluster, tuning: { flags } }: History, node: NodeLife): Reason | undefined {
  for (const [flag, resource, unit] of [
    ["cores-total", "cpu", 1],
    ["memory-total", "memory", 2 ** 30],
  ] as const) {
    const least = Number(flags.text(flag).split(":")[0]) * unit;
    if (least > 0 && cluster.total[resource].value - (node.allocatable[resource] ?? 0) < least)
      return passing(
        "resource-minimum",
        `without it the cluster would have less ${resource} than --${flag} asks for`,
      );
  }
  return undefined;
}

/** What is left between a node that can be drained and its removal. `wasBlocked` if the autoscaler last found that it could not be. */
export function lastHurdles(
  history: History,
  node: NodeLife,
  group: GroupFacts,
  wasBlocked: boolean,
): Reason[] {
  const { flags } = history.tuning;
  const flag = node.isReady ? "scale-down-unneeded-time" : "scale-down-unready-time";
  const needed = timerSeconds(flags, flag, group);
  const limits = [
    clusterMinimumReason(history, node),
    optionsOf(group).zeroOrMaxNodeScaling &&
      passing("atomic", `${group.id} has zeroOrMaxNodeScaling, so its nodes go only all at once`),
  ].filter((reason) => typeof reason === "object");
  // No timer ends these.
  if (limits.length > 0) return limits;
  const timers = [
    wasBlocked &&
      passing(
        "recently-unremovable",
        `its pods have left, but a node that was found unremovable is looked at again only after ${formatTime(flags.seconds("unremovable-node-recheck-timeout"))}`,
        "See --unremovable-node-recheck-timeout.",
      ),
    needed > 0 &&
      passing(
        node.isReady ? "not-unneeded-long-enough" : "not-unready-long-enough",
        `it must first be ${node.isReady ? "unneeded" : "unneeded and unready"} for ${formatTime(needed)}`,
        `See ${settingFor(flag, group)}.`,
      ),
    cooldownReason(history, group.id),
  ].filter((reason) => typeof reason === "object");
  return timers.length > 0
    ? timers
    : [passing("unknown", "it can be drained, and no timer is left; why it has not gone is not known")];
}
