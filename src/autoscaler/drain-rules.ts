import type { Flags } from "./flags.js";

/** What the autoscaler's drain rules read of a pod. */
export interface DrainedPod {
  namespace: string | undefined;
  /** The kind of its controller. */
  controller?: string;
  /** The value of its safe-to-evict annotation. */
  safeToEvict?: string;
  /** A volume on the node's disk that no annotation excuses. */
  localVolume?: string;
  hasBudget: boolean;
}

export type DrainRule =
  | "on-completion"
  | "no-controller"
  | "custom-controller"
  | "system-pod"
  | "not-safe-to-evict"
  | "local-storage";

const knownControllers = /^(ReplicaSet|ReplicationController|StatefulSet|Job)$/;

/** Returns the rules by which a pod holds its node, in the autoscaler's order and budgets aside. It is not for DaemonSets' and static pods, which hold none. */
export function drainRulesOf(pod: DrainedPod, flags: Flags): DrainRule[] {
  const { namespace, controller, safeToEvict, localVolume, hasBudget } = pod;
  if (safeToEvict === "true") return [];
  if (safeToEvict === "on-completion") return ["on-completion"];
  const rules: [DrainRule, unknown][] = [
    ["no-controller", !controller],
    [
      "custom-controller",
      controller &&
        !knownControllers.test(controller) &&
        flags.isOn("skip-nodes-with-custom-controller-pods"),
    ],
    ["system-pod", namespace === "kube-system" && !hasBudget && flags.isOn("skip-nodes-with-system-pods")],
    ["not-safe-to-evict", safeToEvict === "false"],
    ["local-storage", localVolume && flags.isOn("skip-nodes-with-local-storage")],
  ];
  return rules.flatMap(([rule, applies]) => (applies ? [rule] : []));
}

/** The autoscaler stops at the first. */
export const drainRuleOf = (pod: DrainedPod, flags: Flags): DrainRule | undefined =>
  drainRulesOf(pod, flags)[0];
