import { explainRemainingNodes, explainWaitingPods } from "../../judge/explain/explain.js";
import { describeOtherNodes, describeReason } from "../../judge/explain/explanation.js";
import type { Explanation, Reason } from "../../judge/explain/explanation.js";
import type { History } from "../../judge/history/history.js";
import type { Finding } from "./finding.js";

// Past the autoscaler's default provision time, waiting longer will not help.
const patienceSeconds = 15 * 60;
// A DaemonSet's pod may be turned down while its node starts, or while it preempts.
const daemonPatienceSeconds = 2 * 60;

function findingOf(check: Finding["check"], explanation: Explanation, causes: Reason[]): Finding {
  const { summary, reasons } = explanation;
  const lines = [...reasons.filter(({ at }) => at !== undefined).slice(-2), ...causes].map((reason) =>
    describeReason({ ...reason, fix: undefined }),
  );
  const fixes = new Set(causes.flatMap(({ fix }) => fix ?? []));
  return {
    check,
    problem: [summary, ...lines, ...describeOtherNodes(explanation)].join("\n  "),
    fix: [...fixes].join(" ") || "Act on what the autoscaler says above, or read its log.",
  };
}

/** Pods and nodes that will stay as they are until someone does something. */
export function checkStuck(history: History): Finding[] {
  const pods = explainWaitingPods(history).flatMap((explanation) => {
    const { reasons, subject } = explanation;
    const pod = history.cluster.pods.get(subject.slice("pod/".length));
    if (!pod || pod.node || (pod.isDaemon && history.now - pod.bornAt < daemonPatienceSeconds)) return [];
    const causes = reasons.filter(({ isLasting }) => isLasting);
    const named = causes.flatMap((cause) =>
      cause.code === "missing-toleration" || cause.code === "fits-no-group"
        ? [findingOf(cause.code, explanation, [cause])]
        : [],
    );
    if (named.length > 0) return named;
    const last = reasons.findLast(({ by, at }) => by === "autoscaler" && at !== undefined);
    const isStuck =
      causes.length > 0 || last?.code === "refusal" || history.now - pod.bornAt > patienceSeconds;
    return isStuck
      ? [
          findingOf(
            "stuck-pod",
            explanation,
            reasons.filter(({ at }) => at === undefined),
          ),
        ]
      : [];
  });
  const nodes = explainRemainingNodes(history).flatMap((explanation) => {
    const causes = explanation.reasons.filter(({ isLasting }) => isLasting);
    return causes.length > 0 ? [findingOf("stuck-node", explanation, causes)] : [];
  });
  return [...pods, ...nodes];
}
