import type { Config } from "../config/config.js";
import type { GroupSpec } from "../config/groups.js";
import { keys } from "../config/keys.js";
import type { StringMap, Taint } from "../config/node.js";
import { parseAmounts } from "../config/quantity.js";
import { nodeManifest } from "../fleet/node-manifest.js";
import { effectiveRequests } from "../fleet/pod-requests.js";
import { isDaemonPod, requiredTerms } from "../kube/pod.js";
import type { Pod, PodSpec, Requirement } from "../kube/pod.js";
import { keyOf } from "../kube/watch.js";
import type { Finding } from "./finding.js";

function tolerates({ tolerations = [] }: PodSpec, taint: Taint): boolean {
  return tolerations.some(
    ({ key, operator, value, effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === "Exists" || (value ?? "") === (taint.value ?? "")),
  );
}

function holds({ key, operator, values = [] }: Requirement, labels: StringMap): boolean {
  const value = labels[key];
  const isListed = value !== undefined && values.includes(value);
  const results: Record<string, boolean> = {
    In: isListed,
    NotIn: !isListed,
    Exists: value !== undefined,
    DoesNotExist: value === undefined,
    Gt: Number(value) > Number(values[0]),
    Lt: Number(value) < Number(values[0]),
  };
  return results[operator] ?? false;
}

/** Why a new node of the group could not take the pod, our own taint aside. */
function misfit(spec: PodSpec, group: GroupSpec, labels: StringMap): string | undefined {
  const taint = group.template.taints.find(
    (each) => each.key !== keys.providerTaint && each.effect !== "PreferNoSchedule" && !tolerates(spec, each),
  );
  if (taint) return `taint ${taint.key} is not tolerated`;
  const selector = Object.entries(spec.nodeSelector ?? {}).find(([key, value]) => labels[key] !== value);
  if (selector) return `no label ${selector.join("=")}`;
  const isAllowed = requiredTerms(spec).some(
    ({ matchExpressions = [], matchFields }) =>
      !matchFields && matchExpressions.every((each) => holds(each, labels)),
  );
  if (!isAllowed) return "node affinity does not match";
  const allocatable = parseAmounts(group.template.status.allocatable);
  const short = [...effectiveRequests(spec)].find(
    ([name, amount]) => amount > (allocatable.get(name) ?? 0) + 1e-9,
  );
  return short && `too little ${short[0]}`;
}

/** Such a pod, the provider's own for one, is not waiting for us. */
function avoidsFakeNodes(spec: PodSpec): boolean {
  return requiredTerms(spec).every(({ matchExpressions = [] }) =>
    matchExpressions.some((each) => each.key === keys.kwok && !holds(each, { [keys.kwok]: "fake" })),
  );
}

export function checkPendingPods(pods: Pod[], { groups, settings }: Config, owner: string): Finding[] {
  const start = { now: 0, registerReady: false, pricePerHour: 0 };
  const shapes = groups.map((group) => ({
    group,
    labelSets: settings.partitions.map(
      (partition) => nodeManifest(group, { name: "new", owner, partition }, start).metadata.labels ?? {},
    ),
  }));
  const ourTaint = { key: keys.providerTaint, value: "true", effect: "NoSchedule" };
  const intolerant: Pod[] = [];
  const unfit = new Map<string, Pod[]>();
  for (const pod of pods.filter((each) => !avoidsFakeNodes(each.spec) && !isDaemonPod(each))) {
    if (!settings.skipTaint && !tolerates(pod.spec, ourTaint)) intolerant.push(pod);
    const reasons = shapes.map(({ group, labelSets }) => {
      const each = labelSets.map((labels) => misfit(pod.spec, group, labels));
      return each.every(Boolean) ? `${group.id}: ${each[0]}` : undefined;
    });
    const summary = reasons.slice(0, 5).join("; ");
    if (reasons.every(Boolean) && !unfit.get(summary)?.push(pod)) unfit.set(summary, [pod]);
  }

  const describe = (list: Pod[]): string =>
    `${list.length} pending, such as ${list
      .slice(0, 3)
      .map(({ metadata }) => keyOf(metadata))
      .join(", ")}`;
  const findings = [...unfit].slice(0, 10).map(([reasons, list]): Finding => ({
    check: "fits-no-group",
    problem: `Pods fit no group (${describe(list)}). ${reasons}.`,
    fix: "Change the pods' requests, selectors or tolerations, or add a template that fits them.",
  }));
  if (intolerant.length === 0) return findings;
  const problem = `Pods do not tolerate the taint on fake nodes (${describe(intolerant)}).`;
  const fix = `Add the toleration {key: ${keys.providerTaint}, operator: Exists}, or set nodes.skipTaint: true.`;
  return [{ check: "missing-toleration", problem, fix }, ...findings];
}
