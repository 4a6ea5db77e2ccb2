import { sumOf } from "../../../base/sum.js";
import { plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import type { Span } from "../history/level.js";
import { describeUnreadLog } from "../history/unread-log.js";
import { lasting, passing, saidOf, when } from "./explanation.js";
import type { Explanation, Reason } from "./explanation.js";

const mostErrors = 20;

/** Long enough to hold a loop, and a sample of the autoscaler's counters. */
const lately = ({ now, run, tuning }: History): Span => ({
  from: now - Math.max(60 * run.speed, 2 * tuning.flags.seconds("scan-interval")),
  to: now,
});

/** What is known of why loops failed in the span. */
function causeOfFailure(
  { troubles, tuning, run, mishaps: { gaps } }: History,
  span: Span,
): Pick<Reason, "message" | "fix"> {
  const error = troubles.errorIn(span);
  if (error) return { message: error };
  const message = run.hasLog
    ? `${gaps.some(({ source }) => source === "log") ? "the part of its log that was read" : "its log"} gives no cause`
    : "the cause is at best in its log, which we cannot read here";
  return tuning.flags.isOn("enable-csi-node-aware-scheduling")
    ? {
        message,
        fix: "With --enable-csi-node-aware-scheduling, one node without a CSINode fails every loop in silence; doctor names such nodes.",
      }
    : { message };
}

/** Set if no loop has got through lately. */
function failingReason(history: History): Reason | undefined {
  const span = lately(history);
  const isRecent = ({ at = 0 }: { at?: number }): boolean => at > span.from;
  const failed = sumOf(history.troubles.failedLoops.filter(isRecent), ({ count }) => count);
  const loops = history.metrics.counters.loops.growth(span);
  const said = saidOf(history, "cluster").find((each) => each.code === "loop-error" && isRecent(each));
  if (!said && !(loops > 0 && failed >= loops)) return undefined;
  const cause = failed > 0 ? causeOfFailure(history, span) : undefined;
  return {
    by: "autoscaler",
    code: "loop-error",
    message: `the autoscaler's loops fail: ${[said?.message, cause?.message].filter(Boolean).join("; ")}`,
    fix: cause?.fix,
    isLasting: true,
  };
}

/** The last error in which a loop ended in the span, as a reason. By default, one that still comes. */
export function loopErrorReasons(history: History, span?: Span): Reason[] {
  const { from, to } = span ?? lately(history);
  const last = history.troubles.loopErrors.findLast(({ at }) => at > from && at <= to);
  if (!last) return [];
  return [
    span
      ? { by: "autoscaler", code: "loop-error", message: `a loop failed: ${last.message}`, at: last.at }
      : {
          by: "autoscaler",
          code: "loop-error",
          message: `a recent loop of the autoscaler's failed: ${last.message}`,
        },
  ];
}

/** What stops all scaling, in both directions. */
export function standstillReasons(history: History): Reason[] {
  if (!history.run.hasAutoscaler)
    return [{ by: "inference", code: "no-autoscaler", message: "no autoscaler is running" }];
  const errors = [failingReason(history) ?? []].flat();
  if (!history.statements.status?.isHalted) return errors;
  const halted = lasting(
    "halted",
    "the cluster is unhealthy, as too many nodes are unready, so nothing is scaled",
    "See --max-total-unready-percentage and --ok-total-unready-count.",
  );
  return [...errors, { ...halted, by: "autoscaler" }];
}

/** The loops that are known to have failed in the span, as one reason. */
export function failedLoopReasons(history: History, span: Span): Reason[] {
  const failures = history.troubles.failedLoops.filter(({ since, at }) =>
    since === -Infinity ? span.from === -Infinity : since < span.to && at > span.from,
  );
  const first = failures[0];
  const last = failures.at(-1);
  if (!first || !last) return [];
  const count = sumOf(failures, (each) => each.count);
  const types = [...new Set(failures.flatMap(({ errorTypes }) => errorTypes))].join(", ");
  const isPast = first.since === -Infinity;
  const { message, fix } = causeOfFailure(history, { from: first.since, to: first.at });
  const later = last === first ? "" : `, the last counted ${when(last.at)}. Of the first`;
  return [
    {
      by: "autoscaler",
      code: "failed-loops",
      message: `${plural(count, "loop")} failed with ${types}${isPast ? " since it started" : later}: ${message}`,
      at: isPast ? undefined : first.at,
      fix,
    },
  ];
}

/** The autoscaler's own trouble, which may bear on any subject. Empty if it had none. */
export function explainAutoscaler(history: History): Explanation[] {
  const { troubles } = history;
  const errors = troubles.unaskedErrors;
  const gap = history.mishaps.openGap("autoscaler");
  const unread = describeUnreadLog(history);
  const reasons: Reason[] = [
    ...(gap
      ? [passing("unreachable", `it may have ended or hung, as its metrics cannot be read: ${gap.reason}`)]
      : []),
    ...failedLoopReasons(history, { from: -Infinity, to: Infinity }),
    ...errors.slice(0, mostErrors).map(({ message, from, to }): Reason => ({
      by: "autoscaler",
      code: "error",
      message: to > from ? `${message}; last said ${when(to)}` : message,
      at: from,
    })),
    ...troubles.crashes.map(({ at }) => ({ ...passing("restart", "it had restarted, unasked"), at })),
    ...(unread ? [passing("unread-log", unread)] : []),
  ];
  const more =
    errors.length > mostErrors ? ` Not shown: ${plural(errors.length - mostErrors, "more error")}.` : "";
  const summary =
    unread && reasons.length === 1
      ? "These explanations may be incomplete."
      : `The autoscaler had trouble.${more}`;
  return reasons.length > 0 ? [{ subject: "autoscaler", summary, reasons }] : [];
}
