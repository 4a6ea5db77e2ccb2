import { sumOf } from "../../../../base/sum.js";
import { drainRuleOf } from "../../../../autoscaler/drain-rules.js";
import type { DrainRule } from "../../../../autoscaler/drain-rules.js";
import { blockingVolume } from "../../../../autoscaler/local-storage.js";
import { allOf, plural } from "../../../../base/wording.js";
import { keys } from "../../../../cloud/config/keys.js";
import { countsReplicas, desiredHealthy } from "../../../../kube/budget.js";
import type { BudgetSpec } from "../budgets.js";
import { foreignJob } from "../pod-facts.js";
import type { Answers, ClusterState, PodState } from "./cluster-state.js";
import type { PodFinder } from "./selectors.js";

/** Works out a budget's status as Kubernetes' disruption controller does. */
function disruptionsAllowed(spec: BudgetSpec, matched: PodState[]): number {
  const pods = matched.filter(({ count }) => count > 0);
  const healthy = pods.filter(({ isReady }) => isReady).length;
  if (!countsReplicas(spec)) return Math.max(0, healthy - desiredHealthy(spec, pods.length));
  const owners = new Map(pods.flatMap(({ owner }) => (owner ? [[owner.id, owner.replicas] as const] : [])));
  const expected = sumOf(owners.values(), (replicas) => replicas ?? NaN);
  const desired = desiredHealthy(spec, expected);
  // A budget without an amount allows nothing, and nor does one whose pods' owner has no replicas.
  return expected > 0 && healthy > desired ? healthy - desired : 0;
}

/** How many disruptions each budget allows. */
export function askBudgets({ budgets, starting }: ClusterState, finder: PodFinder): Answers {
  return new Map(
    [...budgets].map(([id, budget]) => {
      const pods = finder.under(budget).flat();
      const isStatusCurrent =
        budget.isBroken ||
        (pods.some(({ isTemplate }) => !isTemplate) && !pods.some((pod) => starting.has(pod.id)));
      const allowed = (isStatusCurrent ? budget.allowed : undefined) ?? disruptionsAllowed(budget.spec, pods);
      return [id, { subject: budget.subject, text: `allows ${plural(allowed, "disruption")}` }];
    }),
  );
}

const ruleWords: Record<DrainRule | "min-replicas", string> = {
  "min-replicas": "--min-replica-count",
  "on-completion": "safe-to-evict: on-completion",
  "no-controller": "having no controller",
  "custom-controller": "its custom controller",
  "system-pod": "being in kube-system",
  "not-safe-to-evict": "safe-to-evict: false",
  "local-storage": "its local storage",
};

/** What keeps the autoscaler from draining each node, budgets aside: the node's own state, and each pod on it. */
export function askDrains({ nodes, pods, budgets, flags }: ClusterState, finder: PodFinder): Answers {
  const covered = new Set(
    [...budgets.values()].flatMap((budget) => finder.under(budget).map(([pod]) => pod?.kind)),
  );
  const looksUpOwners = flags.isOn("skip-nodes-with-custom-controller-pods");
  const fewestReplicas = looksUpOwners ? flags.number("min-replica-count") : 0;
  function ruleOf({ kind, siblings }: PodState): keyof typeof ruleWords | undefined {
    const { namespace, controller, annotations, spec } = kind;
    if (controller === "DaemonSet") return undefined;
    if (controller?.startsWith("Replica") && siblings < fewestReplicas) return "min-replicas";
    if (controller === foreignJob && looksUpOwners) return "custom-controller";
    const localVolume = blockingVolume({ metadata: { annotations }, spec });
    const safeToEvict = annotations[keys.safeToEvict];
    return drainRuleOf(
      { namespace, controller, safeToEvict, localVolume, hasBudget: covered.has(kind) },
      flags,
    );
  }
  const answers: Answers = new Map();
  for (const { id, states, isTemplate } of nodes)
    if (!isTemplate)
      answers.set(`node ${id}`, {
        subject: { kind: "Node", name: id },
        text: `is ${allOf(states) || "Ready"}`,
      });
  for (const pod of pods) {
    const rule = ruleOf(pod);
    const isDiscounted =
      pod.kind.controller === "DaemonSet" &&
      pod.kind.requests.size > 0 &&
      flags.isOn(pod.isStatic ? "ignore-mirror-pods-utilization" : "ignore-daemonsets-utilization");
    const verdict = rule
      ? `holds its node by ${ruleWords[rule]}`
      : `lets its node go${isDiscounted ? ", and does not count in its utilisation" : ""}`;
    answers.set(pod.id, { subject: pod.workload, text: verdict });
    if (!pod.isTemplate)
      answers.set(`node of ${pod.id}`, {
        subject: pod.workload,
        text: pod.node === undefined ? "has a pod without a node" : "has a pod on a node",
        detail: pod.node,
      });
  }
  return answers;
}
