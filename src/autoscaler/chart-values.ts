import { isFields } from "../base/yaml.js";
import type { Fields } from "../base/yaml.js";

const ownKeys = ["autoscalingGroups", "autoscalingGroupsnamePrefix", "autoDiscovery", "expanderPriorities"];
// Many charts have these.
const commonKeys = ["extraArgs", "customArgs", "cloudProvider", "image"];

/** Those that become flags, priorities or a version, and those that only say how its pod is run and watched. */
const understood = new Set(
  `autoscalingGroups autoscalingGroupsnamePrefix customArgs enabled expanderPriorities extraArgs image replicaCount
  additionalLabels affinity containerSecurityContext deployment dnsConfig dnsPolicy envFromConfigMap envFromSecret
  extraEnv extraEnvConfigMaps extraEnvSecrets extraVolumeMounts extraVolumeSecrets extraVolumes fullnameOverride
  hostNetwork initContainers kubeTargetVersionOverride nameOverride nodeSelector podAnnotations podDisruptionBudget
  podLabels priorityClassName priorityConfigMapAnnotations prometheusRule rbac resources revisionHistoryLimit
  secretKeyRefNameOverride securityContext service serviceMonitor tolerations topologySpreadConstraints
  updateStrategy vpa`.split(/\s+/),
);

/** The others choose its cloud and its groups, or are not the chart's. */
export const otherKeysOf = (values: Fields): string[] =>
  Object.keys(values).filter((key) => !understood.has(key));

/** A flag that no other program has. */
export const tellingFlag =
  /^--?(nodes=\d+:\d+:|node-group-auto-discovery|scale-down-(unneeded|utilization|delay)|expander\b|balance-similar-node|skip-nodes-with)/;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Helm reads YAML 1.1, in which these are switches too. */
function rendered(value: unknown): string {
  const text = String((value as string | null) ?? true);
  return /^(yes|on)$/i.test(text) ? "true" : /^(no|off)$/i.test(text) ? "false" : text;
}

/** The flags that the chart would render from its values. */
export function argsOfValues({
  extraArgs,
  customArgs,
  autoscalingGroups,
  autoscalingGroupsnamePrefix,
  autoDiscovery,
}: Fields): string[] {
  const groups = (list: unknown): Record<string, string>[] =>
    listOf(list).filter(isFields) as Record<string, string>[];
  return [
    ...groups(autoscalingGroups).map(
      ({ name = "", minSize = "", maxSize = "" }) => `--nodes=${minSize}:${maxSize}:${name}`,
    ),
    ...groups(autoscalingGroupsnamePrefix).map(
      ({ name, minSize, maxSize }) =>
        `--node-group-auto-discovery=mig:namePrefix=${name},min=${minSize},max=${maxSize}`,
    ),
    ...(isFields(autoDiscovery) && autoDiscovery.clusterName && !autoscalingGroupsnamePrefix
      ? ["--node-group-auto-discovery=tags"]
      : []),
    // It cuts a key at its first underscore, so that a flag can be repeated.
    ...Object.entries(isFields(extraArgs) ? extraArgs : {}).map(
      ([key, value]) => `--${key.split("_")[0]}=${rendered(value)}`,
    ),
    ...[...listOf(extraArgs), ...listOf(customArgs)].map(String),
  ];
}

/** The chart's values: the whole of a file, or its part of a parent chart's or of a release's manifest. */
export function findChartValues(value: Fields, key = "", depth = 0): Fields[] {
  if (rendered(value.enabled) === "false") return [];
  const isNamed = /^cluster-?autoscaler$|-cluster-autoscaler$|^autoscaler$/i.test(key);
  const keys = isNamed ? commonKeys : depth === 0 && !value.kind ? commonKeys.slice(0, -1) : [];
  if (
    [...ownKeys, ...keys].some((each) => each in value) ||
    argsOfValues(value).some((arg) => tellingFlag.test(arg))
  )
    return [value];
  return (depth < 5 ? Object.entries(value) : []).flatMap(([name, child]) =>
    isFields(child) ? findChartValues(child, name, depth + 1) : [],
  );
}
