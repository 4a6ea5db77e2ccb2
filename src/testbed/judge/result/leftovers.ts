import {
  causeOf,
  costOf,
  explainPodsByKind,
  explainRemainingNodes,
  waitingPods,
} from "../explain/explain.js";
import type { History } from "../history/history.js";
import type { Result } from "./result-schema.js";

/** A halt or a failing loop keeps every node, needed or not, so it has no price. */
export function stuckNodesOf(history: History): Result["stuck"] {
  return explainRemainingNodes(history).flatMap((explanation) => {
    const { code: cause = "", message = "", fix, isLasting } = causeOf(explanation) ?? {};
    const nodes = (explanation.nodes ?? []).map(({ name }) => name);
    return isLasting && cause !== "halted" && cause !== "loop-error"
      ? { cause, message, fix, nodes, costPerMonth: costOf(explanation) }
      : [];
  });
}

export function waitingPodsOf(history: History): Result["waiting"] {
  const pods = waitingPods(history).filter(({ workload, node }) => workload !== undefined && !node);
  return explainPodsByKind(history, pods).map((explanation) => {
    const { subject, summary, reasons, pods: count = 0 } = explanation;
    const { code: cause = "unknown", message = summary, fix } = causeOf(explanation) ?? reasons.at(-1) ?? {};
    return { subject, pods: count, cause, message, fix };
  });
}
