import type { Amounts } from "../base/quantity.js";
import { keys } from "../cloud/config/keys.js";
import type { StringMap } from "../kube/node.js";
import type { Flags } from "./flags.js";

export const defaultRatios = {
  "max-allocatable-difference-ratio": 0.05,
  "max-free-difference-ratio": 0.05,
  "memory-difference-ratio": 0.015,
};

/** With every cloud provider, groups may differ in these labels and still be balanced. */
export const alwaysIgnoredLabels = [
  keys.hostname,
  keys.zone,
  keys.oldZone,
  "topology.kubernetes.io/region",
  "failure-domain.beta.kubernetes.io/region",
  "beta.kubernetes.io/fluentd-ds-ready",
  "kops.k8s.io/instancegroup",
];

/** What a cloud's own provider adds to the autoscaler's comparison of groups. */
export interface CloudComparison {
  ignoredLabels: string[];
  /** Groups that share a value of one of these labels are similar, whatever else differs. */
  poolLabels: string[];
}

/** The node by which a group is compared. */
export interface ComparedNode {
  labels: StringMap;
  capacity: Amounts;
  allocatable: Amounts;
  /** What the pods of DaemonSets leave of that. It is not compared if it is absent. */
  free?: Amounts;
}

type Ratio = keyof typeof defaultRatios;

/** One thing for which the autoscaler takes two groups as not similar. No flag loosens an amount that has no `flag`. */
export type Difference =
  | { label: string }
  | {
      resource: string;
      amounts: [number | undefined, number | undefined];
      share: number;
      flag?: Ratio;
      limit: number;
    };

/** Returns what lists the differences for which --balance-similar-node-groups keeps two groups apart. */
export function differenceFinder(
  flags: Flags,
  cloud: CloudComparison = { ignoredLabels: [], poolLabels: [] },
): (a: ComparedNode, b: ComparedNode) => Difference[] {
  const shares = (a: ComparedNode, b: ComparedNode, key: string): boolean =>
    a.labels[key] !== undefined && a.labels[key] === b.labels[key];
  const required = flags.all("balancing-label");
  if (required.length > 0)
    return (a, b) => required.flatMap((label) => (shares(a, b, label) ? [] : { label }));
  const ignored = new Set([
    ...alwaysIgnoredLabels,
    ...cloud.ignoredLabels,
    ...flags.all("balancing-ignore-label"),
  ]);
  function compare(a: Amounts, b: Amounts, flagOf: (resource: string) => Ratio | undefined): Difference[] {
    return [...new Set([...a.keys(), ...b.keys()])].flatMap((resource): Difference[] => {
      const left = a.get(resource);
      const right = b.get(resource);
      const amounts: [number | undefined, number | undefined] = [left, right];
      if (left === undefined || right === undefined) return [{ resource, amounts, share: 1, limit: 0 }];
      const flag = flagOf(resource);
      const limit = !flag ? 0 : flags.names.includes(flag) ? flags.number(flag) : defaultRatios[flag];
      const gap = Math.abs(left - right);
      const larger = Math.max(left, right);
      return gap <= limit * larger ? [] : [{ resource, amounts, share: gap / larger, flag, limit }];
    });
  }
  return (a, b) =>
    cloud.poolLabels.some((key) => shares(a, b, key))
      ? []
      : [
          ...compare(a.capacity, b.capacity, (resource) =>
            resource === "memory" ? "memory-difference-ratio" : undefined,
          ),
          ...compare(a.allocatable, b.allocatable, () => "max-allocatable-difference-ratio"),
          ...(a.free && b.free ? compare(a.free, b.free, () => "max-free-difference-ratio") : []),
          ...Object.keys({ ...a.labels, ...b.labels }).flatMap((label) =>
            ignored.has(label) || shares(a, b, label) ? [] : { label },
          ),
        ];
}
