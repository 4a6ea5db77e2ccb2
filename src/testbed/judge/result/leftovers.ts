import { causeOfWait, explainPodsByKind, waitingPods } from "../explain/explain.js";
import { causeOf, holdersOf } from "../explain/explanation.js";
import type { Explanation } from "../explain/explanation.js";
import { freeableAmong, monthlyPriceOf } from "../explain/freeable.js";
import type { History } from "../history/history.js";
import type { Result } from "./result-schema.js";

/** A halt or a failing loop keeps every node, needed or not, so it has no price. */
export function stuckNodesOf(history: History, remaining: Explanation[]): Result["stuck"] {
  const kinds = remaining.flatMap((explanation) => {
    const { code: cause = "", message = "", fix, isLasting } = causeOf(explanation) ?? {};
    const lives = (explanation.nodes ?? []).flatMap(({ name }) => history.cluster.nodes.get(name) ?? []);
    const holders = holdersOf(explanation.nodes ?? []);
    return isLasting && cause !== "halted" && cause !== "loop-error"
      ? { cause, message, fix, ...(holders.length > 0 && { holders }), lives }
      : [];
  });
  const freeable = freeableAmong(
    history,
    kinds.flatMap(({ lives }) => lives),
  );
  const priced = kinds.map(({ lives, ...kind }) => {
    const going = lives.filter((node) => freeable.has(node));
    return {
      ...kind,
      nodes: lives.map(({ name }) => name),
      freeable: going.length,
      costPerMonth: monthlyPriceOf(going),
      isGuessed: going.some((node) => history.cluster.guessedTypeOf(node)) || undefined,
    };
  });
  return priced.sort((a, b) => b.costPerMonth - a.costPerMonth);
}

export function waitingPodsOf(history: History): Result["waiting"] {
  const pods = waitingPods(history).filter(({ workload, node }) => workload !== undefined && !node);
  return explainPodsByKind(history, pods).map((explanation) => {
    const { subject, pods: count = 0 } = explanation;
    const { code: cause, message, fix } = causeOfWait(explanation);
    return { subject, pods: count, cause, message, fix };
  });
}
