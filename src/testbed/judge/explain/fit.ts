import { sumOf } from "../../../base/sum.js";
import { plural, someOf } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import type { StringMap, Taint } from "../../../kube/node.js";
import type { Requirement } from "../../../kube/selector.js";
import { holds } from "../../../kube/selector.js";
import type { GroupFacts, PodShape } from "../../record/events.js";

export function tolerates({ tolerations = [] }: Pick<PodShape, "tolerations">, taint: Taint): boolean {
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

/** One thing that keeps a pod off a kind of node. The larger its `distance`, the less such nodes were meant for the pod. */
export interface Misfit {
  text: string;
  distance: number;
}

function labelMisfits({ nodeSelector = {}, terms = [] }: PodShape, labels: StringMap): Misfit[] {
  const unmetKeys = terms.flatMap(({ matchExpressions = [], matchFields = [] }) =>
    [...matchExpressions.filter((each) => !holds(each, labels)), ...matchFields].map(({ key }) => key),
  );
  const isAllowed = terms.some(
    ({ matchExpressions = [], matchFields }) =>
      !matchFields && matchExpressions.every((each) => holds(each, labels)),
  );
  return [
    ...Object.entries(nodeSelector).flatMap(([key, value]) =>
      labels[key] === value ? [] : `no label ${key}=${value}`,
    ),
    ...(isAllowed || terms.length === 0
      ? []
      : [`its node affinity on ${someOf([...new Set(unmetKeys)])} does not match`]),
  ].map((text) => ({ text, distance: 3 }));
}

/** By taints and labels. Taints that `isIgnored` picks are left aside. */
export function placeMisfits(
  shape: PodShape,
  kind: Pick<GroupFacts, "taints" | "labels">,
  partitions: string[],
  isIgnored: (taint: Taint) => boolean,
): Misfit[] {
  const [byLabels = []] = partitions
    .map((partition) => labelMisfits(shape, { ...kind.labels, [keys.partition]: partition }))
    .sort((a, b) => a.length - b.length);
  return [
    ...kind.taints
      .filter((taint) => !isIgnored(taint) && !tolerates(shape, taint))
      .map(({ key }) => ({ text: `taint ${key} is not tolerated`, distance: 2 })),
    ...byLabels,
  ];
}

export function amountOf(resource: string, amount: number): string {
  const isBytes = /memory|storage|hugepages/.test(resource);
  const number = Number((isBytes ? amount / 2 ** 30 : amount).toFixed(3));
  return isBytes ? `${number} GiB` : resource === "cpu" ? plural(number, "core") : String(number);
}

/** By what is left of an empty node once the DaemonSets have their pods on it. */
export function sizeMisfits(
  { requests }: PodShape,
  allocatable: GroupFacts["allocatable"],
  daemonSets: [id: string, shape: PodShape][],
): Misfit[] {
  return Object.entries(requests).flatMap(([resource, asked]) => {
    const whole = allocatable[resource] ?? 0;
    const takers = daemonSets.filter(([, shape]) => shape.requests[resource]);
    const taken = sumOf(takers, ([, shape]) => shape.requests[resource] ?? 0);
    if (asked === 0 || asked <= whole - taken + 1e-9) return [];
    if (whole === 0) return { text: `no ${resource}`, distance: 10 };
    const has =
      asked > whole
        ? `a node has ${amountOf(resource, whole)}`
        : `the ${takers.length > 1 ? "DaemonSets" : "DaemonSet"} ${someOf(takers.map(([id]) => id))} ${takers.length > 1 ? "take" : "takes"} ${amountOf(resource, taken)} of a node's ${amountOf(resource, whole)}`;
    return {
      text: `too little ${resource}, as it asks for ${amountOf(resource, asked)} and ${has}`,
      distance: 1 - Math.max(0, whole - taken) / asked,
    };
  });
}

/** Such a pod, the provider's own for one, is not waiting for us. */
export function avoidsFakeNodes({ terms = [] }: PodShape): boolean {
  const excludesFake = (each: Requirement): boolean =>
    each.key === keys.kwok && !holds(each, { [keys.kwok]: "fake" });
  return terms.length > 0 && terms.every(({ matchExpressions = [] }) => matchExpressions.some(excludesFake));
}
