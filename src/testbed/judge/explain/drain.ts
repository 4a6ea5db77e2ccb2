import type { Flags } from "../../../autoscaler/flags.js";
import { holds, requirementsOf } from "../../../kube/selector.js";
import type { History } from "../history/history.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { lasting } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { misfit } from "./fit.js";

const knownControllers = /^(ReplicaSet|ReplicationController|StatefulSet|Job)$/;
const annotate = 'annotate it cluster-autoscaler.kubernetes.io/safe-to-evict: "true"';

/** Why the autoscaler would not evict a pod, by its drain rules and in their order. */
export function blockerOf(
  { budgets }: History,
  { id, shape, isDaemon }: PodLife,
  flags: Flags,
): Reason | undefined {
  const { controller, safeToEvict, localVolume, labels = {} } = shape;
  if (isDaemon || controller === "Node") return undefined;
  const namespace = id.split("/")[0];
  const covering = [...budgets.values()].filter(
    (budget) =>
      budget.id.startsWith(`${namespace}/`) && requirementsOf(budget).every((each) => holds(each, labels)),
  );
  const spent = covering.find(({ allowed }) => allowed === 0);
  const byBudget =
    spent &&
    lasting(
      "disruption-budget",
      `the PodDisruptionBudget ${spent.id} allows no eviction of ${id}`,
      "Loosen the budget, or add replicas.",
    );
  if (safeToEvict === "true") return byBudget;
  if (safeToEvict === "on-completion")
    return {
      by: "inference",
      code: "on-completion",
      message: `${id} is annotated safe-to-evict: on-completion, and has not finished`,
    };
  if (!controller)
    return lasting(
      "no-controller",
      `${id} has no controller that would make it again`,
      `Give it one, or ${annotate}.`,
    );
  if (!knownControllers.test(controller) && flags.isOn("skip-nodes-with-custom-controller-pods"))
    return lasting(
      "no-controller",
      `${id} has a controller that the autoscaler does not know, a ${controller}`,
      `Pass --skip-nodes-with-custom-controller-pods=false, or ${annotate}.`,
    );
  if (namespace === "kube-system" && covering.length === 0 && flags.isOn("skip-nodes-with-system-pods"))
    return lasting(
      "system-pod",
      `${id} is in kube-system and has no PodDisruptionBudget`,
      "Give it one, or pass --skip-nodes-with-system-pods=false.",
    );
  if (safeToEvict === "false")
    return lasting(
      "not-safe-to-evict",
      `${id} is annotated safe-to-evict: "false"`,
      "Remove the annotation.",
    );
  if (localVolume && flags.isOn("skip-nodes-with-local-storage"))
    return lasting(
      "local-storage",
      `${id} has local storage, the volume ${localVolume}`,
      `Pass --skip-nodes-with-local-storage=false, or ${annotate}.`,
    );
  return byBudget;
}

export function requestedOn(
  { pods }: NodeLife,
  resource: string,
  counts: (pod: PodLife) => boolean = () => true,
): number {
  let sum = 0;
  for (const pod of pods) if (counts(pod)) sum += pod.shape.requests[resource] ?? 0;
  return sum;
}

/** A pod of the node that no other node has room for. Affinity and spread may rule out more than this sees. */
export function homelessPod({ census, run }: History, node: NodeLife): PodLife | undefined {
  const hasRoom = (other: NodeLife, { shape }: PodLife): boolean => {
    if (other === node || !other.isReady) return false;
    const group = census.groups.get(other.group ?? "");
    if (
      !Object.entries(shape.requests).every(
        ([name, amount]) => requestedOn(other, name) + amount <= (other.allocatable[name] ?? 0) + 1e-9,
      )
    )
      return false;
    const offering = group?.offerings?.find(({ place }) => place === other.place);
    return (
      !group ||
      !misfit(shape, { ...group, ...offering }, run.partitions, ({ key }) => !other.taints.includes(key))
    );
  };
  return [...node.pods].find((pod) => {
    if (pod.isDaemon) return false;
    for (const other of census.nodes.values()) if (hasRoom(other, pod)) return false;
    return true;
  });
}
