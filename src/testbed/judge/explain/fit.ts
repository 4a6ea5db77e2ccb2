import { keys } from "../../../cloud/config/keys.js";
import type { StringMap, Taint } from "../../../kube/node.js";
import type { Requirement } from "../../../kube/pod.js";
import { holds } from "../../../kube/selector.js";
import type { GroupFacts, PodShape } from "../../record/events.js";

export function tolerates({ tolerations = [] }: PodShape, taint: Taint): boolean {
  return (
    taint.effect === "PreferNoSchedule" ||
    tolerations.some(
      ({ key, operator, value, effect }) =>
        (!effect || effect === taint.effect) &&
        (!key || key === taint.key) &&
        (operator === "Exists" || (value ?? "") === (taint.value ?? "")),
    )
  );
}

function labelMisfit({ nodeSelector = {}, terms = [] }: PodShape, labels: StringMap): string | undefined {
  const selector = Object.entries(nodeSelector).find(([key, value]) => labels[key] !== value);
  if (selector) return `no label ${selector.join("=")}`;
  const isAllowed = terms.some(
    ({ matchExpressions = [], matchFields }) =>
      !matchFields && matchExpressions.every((each) => holds(each, labels)),
  );
  return isAllowed || terms.length === 0 ? undefined : "node affinity does not match";
}

/** Why an empty node of this kind could not take the pod. Taints that `isIgnored` picks are left aside. */
export function misfit(
  shape: PodShape,
  group: Pick<GroupFacts, "taints" | "labels" | "allocatable">,
  partitions: string[],
  isIgnored: (taint: Taint) => boolean,
): string | undefined {
  const taint = group.taints.find((each) => !isIgnored(each) && !tolerates(shape, each));
  if (taint) return `taint ${taint.key} is not tolerated`;
  const byPartition = partitions.map((partition) =>
    labelMisfit(shape, { ...group.labels, [keys.partition]: partition }),
  );
  if (byPartition.length > 0 && byPartition.every(Boolean)) return byPartition[0];
  const short = Object.entries(shape.requests).find(
    ([name, amount]) => amount > (group.allocatable[name] ?? 0) + 1e-9,
  );
  return short && `too little ${short[0]}`;
}

/** Such a pod, the provider's own for one, is not waiting for us. */
export function avoidsFakeNodes({ terms = [] }: PodShape): boolean {
  const excludesFake = (each: Requirement): boolean =>
    each.key === keys.kwok && !holds(each, { [keys.kwok]: "fake" });
  return terms.length > 0 && terms.every(({ matchExpressions = [] }) => matchExpressions.some(excludesFake));
}
