import { allOf } from "../../../base/wording.js";
import type { DecisionKind } from "../../../autoscaler/decision-kinds.js";
import type { History } from "./history.js";
import { removedIn } from "./removals.js";

/** Says so if the autoscaler has acted, and no line of its log that we understand tells of that. */
export function describeUnreadLog(history: History): string | undefined {
  const {
    run,
    decisions,
    statements: { notes },
  } = history;
  if (!run.hasLog || history.mishaps.gaps.some(({ source }) => source === "log")) return undefined;
  const of = (kind: DecisionKind): typeof decisions.entries =>
    decisions.entries.filter((each) => each.kind === kind);
  const isLogged = (kind: DecisionKind): boolean => of(kind).some(({ channels }) => channels.has("log"));
  const hasGrown = of("scale-up").length > 0 || history.metrics.counters.scaledUpNodes.value > 0;
  const removed = removedIn(history, { from: -Infinity, to: Infinity });
  const hasVerdicts = removed.some(({ name }) => notes.get(`node/${name}`)?.has("autoscaler"));
  const untold = [
    hasGrown && !isLogged("scale-up") && "added",
    removed.length > 0 && !(isLogged("scale-down") && hasVerdicts) && "removed",
  ].filter((verb) => verb !== false);
  return untold.length > 0
    ? `the autoscaler ${allOf(untold)} nodes, and its log does not tell of that in words that we understand. Its wording may be new, or its flags may keep it from logging at --v=2. Errors, and reasons that only the log gives, may be missing`
    : undefined;
}
