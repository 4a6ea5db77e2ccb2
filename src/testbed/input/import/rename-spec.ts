import type { Resources } from "../../../kube/pod-requests.js";
import type { SelectorTerm } from "../../../kube/pod.js";
import type { LabelSelector } from "../../../kube/selector.js";
import type { Names } from "./names.js";
import { mapPodRules } from "./pod-template.js";
import type { EssentialSpec, PodRule } from "./pod-template.js";

/** Is told each label key that something selects by. */
export type OnKey = (target: "node" | "pod" | "namespace", key: string) => void;

export function renameSelector(
  selector: LabelSelector | undefined,
  names: Names,
  seen: (key: string) => void,
): LabelSelector | undefined {
  if (!selector) return undefined;
  const { matchLabels, matchExpressions } = selector;
  [...Object.keys(matchLabels ?? {}), ...(matchExpressions ?? []).map(({ key }) => key)].forEach(seen);
  return {
    matchLabels: matchLabels && names.labels(matchLabels),
    matchExpressions: matchExpressions?.map((each) => names.requirement(each)),
  };
}

/** The one walk over every name in a spec. It serves both to learn which labels matter, and to rename. */
export function renameSpec(spec: EssentialSpec, names: Names, onKey: OnKey = () => {}): EssentialSpec {
  const term = ({ matchExpressions }: SelectorTerm): SelectorTerm => ({
    matchExpressions: renameSelector({ matchExpressions }, names, (key) => onKey("node", key))
      ?.matchExpressions,
  });
  const podKey = (key: string): string => {
    onKey("pod", key);
    return names.key(key);
  };
  function rule<Rule extends PodRule>(each: Rule): Rule {
    onKey("node", each.topologyKey);
    return {
      ...each,
      topologyKey: names.key(each.topologyKey),
      labelSelector: renameSelector(each.labelSelector, names, (key) => onKey("pod", key)),
      namespaceSelector: renameSelector(each.namespaceSelector, names, (key) => onKey("namespace", key)),
      namespaces: each.namespaces?.map((name) => names.namespace(name)),
      matchLabelKeys: each.matchLabelKeys?.map(podKey),
      mismatchLabelKeys: each.mismatchLabelKeys?.map(podKey),
    };
  }
  const resources = (each: Resources | undefined): Resources | undefined =>
    each && {
      requests: each.requests && names.resources(each.requests),
      limits: each.limits && names.resources(each.limits),
    };
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const required = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return {
    terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds,
    containers: spec.containers.map((each) => ({ ...each, resources: resources(each.resources) })),
    initContainers: spec.initContainers?.map((each) => ({ ...each, resources: resources(each.resources) })),
    resources: resources(spec.resources),
    nodeSelector: renameSelector({ matchLabels: spec.nodeSelector }, names, (key) => onKey("node", key))
      ?.matchLabels,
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
    volumes: spec.volumes?.map((volume) => ({ ...volume, name: names.of("volume", volume.name) })),
  };
}
