import { drainRuleOf } from "../../../autoscaler/drain-rules.js";
import type { DrainRule } from "../../../autoscaler/drain-rules.js";
import { compareVersions } from "../../../base/versions.js";
import { formatTime, someOf } from "../../../base/wording.js";
import { budgetsOver } from "../history/budgets.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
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

/** Why the API server would refuse an eviction that the autoscaler expects to work. */
export function refusalOf(history: History, pod: PodLife): Reason | undefined {
  const names = budgetsOver(history, pod).map(({ id }) => id);
  return names.length > 1
    ? lasting(
        "overlapping-budgets",
        `every drain fails, as ${pod.id} has more than one PodDisruptionBudget (${someOf(names)}) and the API server evicts no such pod`,
        "Narrow or delete budgets until one covers it.",
      )
    : undefined;
}

/** Why the autoscaler would not evict a pod, by its drain rules and in their order. */
export function blockerOf(history: History, pod: PodLife): Reason | undefined {
  const { flags } = history.tuning;
  const { id, shape, isDaemon } = pod;
  const { controller, localVolume } = shape;
  if (isDaemon || controller === "Node") return undefined;
  const namespace = id.split("/")[0];
  const covering = budgetsOver(history, pod);
  const spent = covering.find(({ allowed }) => allowed === 0);
  const byBudget =
    spent &&
    lasting(
      "disruption-budget",
      `the PodDisruptionBudget ${spent.id} allows no eviction of ${id}`,
      "Loosen the budget, so that it allows one.",
    );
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
        `Give it one, or ${annotate}.`,
      ),
    "custom-controller": () =>
      lasting(
        "no-controller",
        `${id} has a controller that the autoscaler does not know, a ${controller}`,
        `Pass --skip-nodes-with-custom-controller-pods=false, or ${annotate}.`,
      ),
    "system-pod": () => systemPodReason(history, pod),
    "not-safe-to-evict": () =>
      lasting("not-safe-to-evict", `${id} is annotated safe-to-evict: "false"`, "Remove the annotation."),
    "local-storage": () =>
      lasting(
        "local-storage",
        `${id} has local storage, the volume ${localVolume}`,
        `Pass --skip-nodes-with-local-storage=false, or ${annotate}.`,
      ),
  };
  const rule = drainRuleOf({ ...shape, namespace, hasBudget: covering.length > 0 }, flags);
  return rule ? reasons[rule]() : byBudget;
}
