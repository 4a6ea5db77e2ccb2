import { roleOfFlag } from "../../../autoscaler/flag-roles.js";
import type { StatusGist } from "../../../autoscaler/status.js";
import { parseDuration } from "../../../base/duration.js";
import { timerSeconds } from "../../judge/history/group-options.js";
import type { GroupTimer } from "../../judge/history/group-options.js";
import type { History } from "../../judge/history/history.js";
import type { Span } from "../../judge/history/level.js";

/** What starts a timer of the autoscaler's. "news" is any loop that says what the loop before it did not. */
export type Cause = "news" | "scale-up" | "scale-down" | "error" | "node-ready" | "system-pod";

/** A node serves as its group's template once it has been Ready for this long. */
const templateSeconds = 60;

/** A patched autoscaler's own durations may be timers of any kind. */
function unknownDurations({ run, tuning: { flags } }: History): number[] {
  return Object.keys(run.autoscalerDefaults ?? {})
    .filter((name) => roleOfFlag(name) === "unknown" && !name.startsWith("ginkgo."))
    .flatMap((name) => (/[hms]$/.test(flags.text(name)) && parseDuration(flags.text(name))) || [])
    .map((ms) => ms / 1000);
}

/** Returns how long the timers last that each cause starts. With `gist`, only those whose end could now change anything. */
export function durationsOf(history: History, gist?: StatusGist): Record<Cause, number[]> {
  const { flags } = history.tuning;
  const ofGroups = (flag: GroupTimer): number[] =>
    [undefined, ...history.cluster.groups.values()].map((group) => timerSeconds(flags, flag, group));
  const news = [
    flags.seconds("unremovable-node-recheck-timeout"),
    ...(gist?.candidates === 0 ? [] : ofGroups("scale-down-unneeded-time")),
    ...(gist?.hasUnregistered === false ? [] : ofGroups("max-node-provision-time")),
    ...unknownDurations(history),
  ];
  return {
    news: [...new Set(news)],
    "scale-up": [flags.seconds("scale-down-delay-after-add")],
    "scale-down": [flags.seconds("scale-down-delay-after-delete")],
    error: [flags.seconds("scale-down-delay-after-failure")],
    "node-ready": [templateSeconds],
    "system-pod": [flags.seconds("blocking-system-pod-distruption-timeout")],
  };
}

/** Whether a change in pods alone can have a node removed in the very next loop. */
export function mayRemoveAtOnce({ cluster, tuning: { flags } }: History): boolean {
  return (
    [undefined, ...cluster.groups.values()].some(
      (group) => timerSeconds(flags, "scale-down-unneeded-time", group) === 0,
    ) || [...cluster.shapes.values()].some(({ safeToEvict }) => safeToEvict === "on-completion")
  );
}

/** The autoscaler's timers that may be running. Each began at some time within a span. */
export class Timers {
  private starts: (Span & { cause: Cause })[] = [];

  start(cause: Cause, span: Span): void {
    this.starts.push({ cause, ...span });
  }

  /** Returns the earliest time at which a timer may end, of those that a loop which began at `after` may have found running. */
  nextEnd(durations: Record<Cause, number[]>, after: number): number {
    let next = Infinity;
    for (const { cause, from, to } of this.starts)
      for (const seconds of durations[cause])
        if (to + seconds >= after) next = Math.min(next, from + seconds);
    return next;
  }

  forgetEnded(durations: Record<Cause, number[]>, after: number): void {
    this.starts = this.starts.filter(({ cause, to }) =>
      durations[cause].some((seconds) => to + seconds >= after),
    );
  }
}
