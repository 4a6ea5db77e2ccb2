import type { Container, Resources } from "../../../kube/pod-requests.js";
import type { SelectorTerm } from "../../../kube/pod.js";
import { requirementsOf } from "../../../kube/selector.js";
import type { LabelSelector } from "../../../kube/selector.js";
import type { Names } from "./names.js";
import { mapPodRules } from "./pod-template.js";
import type { EssentialSpec, PodRule } from "./pod-template.js";
import { podKeyOf } from "./selection.js";
import type { Selection } from "./selection.js";

// Each function here walks over every name in a part of a spec. With a `selection`, it also notes what is selected by.

export function renameSelector(
  selector: LabelSelector | undefined,
  names: Names,
  selectedKeys?: Set<string>,
): LabelSelector | undefined {
  if (!selector) return undefined;
  for (const { key } of requirementsOf(selector)) selectedKeys?.add(key);
  const { matchLabels, matchExpressions } = selector;
  return {
    matchLabels: matchLabels && names.labels(matchLabels),
    matchExpressions: matchExpressions?.map((each) => names.requirement(each)),
  };
}

export function renamePodSelector(
  selector: LabelSelector | undefined,
  names: Names,
  selection?: Selection,
): LabelSelector | undefined {
  if (!selector) return undefined;
  for (const requirement of requirementsOf(selector)) selection?.addPodRequirement(requirement);
  const { matchLabels, matchExpressions } = selector;
  const labels = Object.entries(matchLabels ?? {}).map(([key, value]) => [podKeyOf(key), value] as const);
  return renameSelector(
    {
      matchLabels: matchLabels && Object.fromEntries(labels),
      matchExpressions: matchExpressions?.map((each) => ({ ...each, key: podKeyOf(each.key) })),
    },
    names,
  );
}

export const renameTerm = (
  { matchExpressions, matchFields }: SelectorTerm,
  names: Names,
  selection?: Selection,
): SelectorTerm => ({
  matchExpressions: renameSelector({ matchExpressions }, names, selection?.nodeKeys)?.matchExpressions,
  matchFields: matchFields?.map(({ key, operator, values }) => ({
    key,
    operator,
    values: values?.map((name) => names.of("node", name)),
  })),
});

export function renameSpec(spec: EssentialSpec, names: Names, selection?: Selection): EssentialSpec {
  const term = (each: SelectorTerm): SelectorTerm => renameTerm(each, names, selection);
  function comparedKey(key: string): string {
    selection?.addComparedKey(key);
    return names.key(key);
  }
  function rule<Rule extends PodRule>(each: Rule): Rule {
    selection?.nodeKeys.add(each.topologyKey);
    return {
      ...each,
      topologyKey: names.key(each.topologyKey),
      labelSelector: renamePodSelector(each.labelSelector, names, selection),
      namespaceSelector: renameSelector(each.namespaceSelector, names, selection?.namespaceKeys),
      namespaces: each.namespaces?.map((name) => names.namespace(name)),
      matchLabelKeys: each.matchLabelKeys?.map(comparedKey),
      mismatchLabelKeys: each.mismatchLabelKeys?.map(comparedKey),
    };
  }
  const resources = (each: Resources | undefined): Resources | undefined =>
    each && {
      requests: each.requests && names.resources(each.requests),
      limits: each.limits && names.resources(each.limits),
    };
  const container =
    (prefix: string) =>
    (each: Container, index: number): Container => ({
      ...each,
      name: names.isAnonymous ? `${prefix}${index}` : each.name,
      resources: resources(each.resources),
    });
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const required = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return {
    terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds,
    containers: spec.containers.map(container("c")),
    initContainers: spec.initContainers?.map(container("init")),
    resources: resources(spec.resources),
    nodeSelector: renameSelector({ matchLabels: spec.nodeSelector }, names, selection?.nodeKeys)?.matchLabels,
    affinity: spec.affinity && {
      nodeAffinity: nodeAffinity && {
        requiredDuringSchedulingIgnoredDuringExecution: required && {
          nodeSelectorTerms: required.nodeSelectorTerms.map(term),
        },
        preferredDuringSchedulingIgnoredDuringExecution:
          nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution?.map(({ weight, preference }) => ({
            weight,
            preference: term(preference),
          })),
      },
      podAffinity: mapPodRules(podAffinity, rule),
      podAntiAffinity: mapPodRules(podAntiAffinity, rule),
    },
    topologySpreadConstraints: spec.topologySpreadConstraints?.map(rule),
    tolerations: spec.tolerations?.map(({ key, operator, value, effect, tolerationSeconds }) => ({
      key: key && names.key(key),
      operator,
      value: value && names.value(key ?? "", value),
      effect,
      tolerationSeconds,
    })),
    schedulingGates: spec.schedulingGates?.map(({ name }) => ({ name: names.key(name) })),
    volumes: spec.volumes?.map((volume) => ({ ...volume, name: names.of("volume", volume.name) })),
  };
}
