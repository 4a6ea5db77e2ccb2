import { drainRulesOf } from "../../../autoscaler/drain-rules.js";
import type { DrainRule } from "../../../autoscaler/drain-rules.js";
import { compareVersions } from "../../../base/versions.js";
import { formatTime } from "../../../base/wording.js";
import { budgetsOver } from "../history/budgets.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { spentBudgetReason } from "./budgets.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";

const annotate = 'annotate it cluster-autoscaler.kubernetes.io/safe-to-evict: "true"';

/** From 1.33 such a pod blocks only until it is an hour old, and then no later rule is asked. */
function systemPodReason(
  { tuning: { flags, version }, now }: History,
  { id, bornAt }: PodLife,
): Reason | undefined {
  const what = `${id} is in kube-system and has no PodDisruptionBudget`;
  const fix = "Give it one, or pass --skip-nodes-with-system-pods=false.";
  const timeout = flags.seconds("blocking-system-pod-distruption-timeout");
  if (version === undefined)
    return lasting(
      "system-pod",
      `${what}. The autoscaler's version is not known; from 1.33 that blocks only until the pod is ${formatTime(timeout)} old`,
      fix,
    );
  if (compareVersions(version, "1.33") < 0) return lasting("system-pod", what, fix);
  const left = bornAt + timeout - now;
  return left > 0
    ? passing(
        "system-pod",
        `${what}, which blocks a drain for another ${formatTime(left)}, until it is ${formatTime(timeout)} old`,
        fix,
      )
    : undefined;
}

/** Returns all that keeps the autoscaler from evicting a pod, since mending one thing of several frees nothing. */
export function blockersOf(history: History, pod: PodLife): Reason[] {
  const { flags } = history.tuning;
  const { id, shape, isDaemon } = pod;
  const { controller, localVolume } = shape;
  if (isDaemon || controller === "Node") return [];
  const namespace = id.split("/")[0];
  const covering = budgetsOver(history, pod);
  const reasons: Record<DrainRule, () => Reason | undefined> = {
    "on-completion": () => ({
      by: "inference",
      code: "on-completion",
      message: `${id} is annotated safe-to-evict: on-completion, and has not finished`,
    }),
    "no-controller": () =>
      lasting(
        "no-controller",
        `${id} has no controller that would make it again`,
        `Give it one. If it may be lost for good, ${annotate}.`,
      ),
    "custom-controller": () =>
      lasting(
        "no-controller",
        `${id} has a controller that the autoscaler does not know, a ${controller}`,
        `Pass --skip-nodes-with-custom-controller-pods=false, or ${annotate}.`,
      ),
    "system-pod": () => systemPodReason(history, pod),
    "not-safe-to-evict": () =>
      lasting(
        "not-safe-to-evict",
        `${id} is annotated safe-to-evict: "false"`,
        "Remove the annotation, if the pod may be restarted.",
      ),
    "local-storage": () =>
      lasting(
        "local-storage",
        `${id} has local storage, such as the volume ${localVolume}`,
        `If that data may be lost, ${annotate}. --skip-nodes-with-local-storage=false does so for all pods.`,
      ),
  };
  const rules = drainRulesOf({ ...shape, namespace, hasBudget: covering.length > 0 }, flags);
  // A kube-system pod that blocks only for a while is never held to the later rules.
  const isPassing = rules.includes("system-pod") && !systemPodReason(history, pod)?.isLasting;
  const asked = isPassing ? rules.slice(0, rules.indexOf("system-pod") + 1) : rules;
  const own = asked.flatMap((rule) => reasons[rule]() ?? []);
  // Only one of two budgets over a pod has a true status.
  const [spent] = covering.length === 1 ? covering.filter(({ allowed }) => allowed === 0) : [];
  if (!spent || rules.includes("on-completion")) return own;
  const warning =
    "Mend its budget first: with that annotation, the autoscaler starts drains that the budget makes fail.";
  return [
    ...own.map((reason) =>
      reason.fix?.includes(annotate) ? { ...reason, fix: `${reason.fix} ${warning}` } : reason,
    ),
    spentBudgetReason(spent, pod),
  ];
}
