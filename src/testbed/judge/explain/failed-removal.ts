import type { History } from "../history/history.js";
import type { NodeLife } from "../history/tally.js";
import type { Reason } from "./explanation.js";

/** Set if the autoscaler has failed to remove the node since its pods last changed. One failure may be chance, and a second is a cause. */
export function failedRemovalReason(
  { decisions }: History,
  { name, changedAt }: NodeLife,
): Reason | undefined {
  const failures = decisions
    .about(`node/${name}`)
    .filter(({ kind, at }) => kind === "failed-removal" && at >= changedAt);
  const last = failures.at(-1);
  if (!last) return undefined;
  const times = failures.length > 1 ? `${failures.length} times; the last time, ` : "";
  return {
    by: "autoscaler",
    code: "failed-removal",
    message: times ? `it could not be removed ${times}${last.message}` : last.message,
    fix: "Mend what the error names; the autoscaler tries again.",
    isLasting: (failures.length > 1 && !last.message.includes("desc = simulated ")) || undefined,
  };
}

/** Set if the last scale-down failed as a whole once the node was due, and the autoscaler has yet to try again. */
export function failedScaleDownReason(
  { troubles, decisions, now, tuning: { flags } }: History,
  { changedAt }: NodeLife,
): Reason | undefined {
  const last = troubles.errors.findLast(({ message }) => message.startsWith("Failed to scale down"));
  const startedAt = decisions.entries.findLast(({ kind }) => kind === "scale-down")?.at ?? -Infinity;
  const dueAt = changedAt + flags.seconds("scale-down-unneeded-time");
  const retrySeconds = flags.seconds("scale-down-delay-after-failure") + 3 * flags.seconds("scan-interval");
  return last && last.at >= Math.max(dueAt, startedAt) && now - last.at <= retrySeconds
    ? {
        by: "autoscaler",
        code: "failed-scale-down",
        message: `the last scale-down failed: ${last.message}`,
        fix: "Mend what the error names; the autoscaler tries again.",
      }
    : undefined;
}
