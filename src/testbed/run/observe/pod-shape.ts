import { blockingVolume } from "../../../autoscaler/local-storage.js";
import { parseDuration } from "../../../base/duration.js";
import { keys } from "../../../cloud/config/keys.js";
import { conditionTaint } from "../../../kube/node.js";
import { effectiveRequests, lastingContainers } from "../../../kube/pod-requests.js";
import { controllerOf, isControllerLabel } from "../../../kube/pod.js";
import type { Pod } from "../../../kube/pod.js";
import { requirementsOf } from "../../../kube/selector.js";
import type { PodShape } from "../../record/events.js";

/** These would make a shape of each pod or Job. A Deployment's hash stays, as matchLabelKeys selects by it. */
const isPerPod = (key: string): boolean =>
  (isControllerLabel(key) && !/-(hash|generation)$/.test(key)) || key.startsWith("kwok-grpc-provider/");

const unlessEmpty = <Item>(items: Item[] | undefined): Item[] | undefined =>
  items?.length ? items : undefined;

/** Namespaces that a selector picks by their labels are not known, so such a term rules out less than it would. */
function antiAffinityOf({ metadata, spec }: Pod): PodShape["antiAffinity"] {
  return spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.flatMap(
    ({ topologyKey, labelSelector, namespaces = [], namespaceSelector }) => {
      if (!labelSelector) return [];
      const isEverywhere = namespaceSelector && requirementsOf(namespaceSelector).length === 0;
      const listed = namespaces.length > 0 || namespaceSelector ? namespaces : [metadata.namespace ?? ""];
      return {
        topologyKey,
        selector: requirementsOf(labelSelector),
        namespaces: isEverywhere ? undefined : listed,
      };
    },
  );
}

function spreadsOf({ metadata: { labels = {} }, spec }: Pod): PodShape["spreads"] {
  return spec.topologySpreadConstraints?.flatMap((spread) => {
    const { topologyKey, maxSkew, minDomains, labelSelector, matchLabelKeys = [] } = spread;
    const countsAsUsual = spread.nodeAffinityPolicy !== "Ignore" && spread.nodeTaintsPolicy !== "Honor";
    const isHard = spread.whenUnsatisfiable !== "ScheduleAnyway";
    if (!isHard || !countsAsUsual || !labelSelector || topologyKey === keys.hostname) return [];
    const matchLabels = Object.fromEntries(
      Object.entries(labels).filter(([key]) => matchLabelKeys.includes(key)),
    );
    const selector = [...requirementsOf(labelSelector), ...requirementsOf({ matchLabels })];
    // A shape lacks such labels, so no pod would seem to match.
    return selector.some(({ key }) => isPerPod(key)) ? [] : { topologyKey, maxSkew, minDomains, selector };
  });
}

/** Returns the ids of the pod's claims. That of an ephemeral volume is named after the pod. */
export const claimsOf = ({ metadata: { namespace, name }, spec }: Pod): string[] | undefined =>
  unlessEmpty(
    spec.volumes?.flatMap(({ persistentVolumeClaim: claim, ephemeral, name: volume }) =>
      claim ? `${namespace}/${claim.claimName}` : ephemeral ? `${namespace}/${name}-${volume}` : [],
    ),
  );

export function shapeOf(pod: Pod): PodShape {
  const { metadata, spec } = pod;
  const { annotations = {} } = metadata;
  return {
    requests: Object.fromEntries(effectiveRequests(spec)),
    labels: Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([key]) => !isPerPod(key))),
    controller: controllerOf(pod)?.kind,
    nodeSelector: spec.nodeSelector,
    // A DaemonSet's pod names its own node there.
    terms:
      controllerOf(pod)?.kind === "DaemonSet"
        ? undefined
        : spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms,
    tolerations: spec.tolerations
      ?.filter(({ key = "" }) => !conditionTaint.test(key))
      .map(({ key, operator, value, effect }) => ({ key, operator, value, effect })),
    priority: spec.priority || undefined,
    neverPreempts: spec.preemptionPolicy === "Never" || undefined,
    scaleUpDelay: (parseDuration(annotations[keys.scaleUpDelay] ?? "") ?? 0) / 1000 || undefined,
    provisioningRequest: annotations[keys.provisioningRequest] ?? annotations[keys.oldProvisioningRequest],
    safeToEvict: annotations[keys.safeToEvict],
    localVolume: blockingVolume(pod),
    hasDeviceClaims: spec.resourceClaims?.length ? true : undefined,
    gate: spec.schedulingGates?.[0]?.name,
    scheduler: spec.schedulerName === "default-scheduler" ? undefined : spec.schedulerName,
    antiAffinity: unlessEmpty(antiAffinityOf(pod)),
    affinityKeys: unlessEmpty(
      spec.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.map(
        (each) => each.topologyKey,
      ),
    ),
    spreadKeys: unlessEmpty(
      spec.topologySpreadConstraints?.flatMap((each) =>
        each.whenUnsatisfiable === "ScheduleAnyway" ? [] : each.topologyKey,
      ),
    ),
    spreads: unlessEmpty(spreadsOf(pod)),
    hasVolumeClaims: claimsOf(pod) && true,
    hasHostPorts:
      lastingContainers(spec).some(({ ports }) => ports?.some(({ hostPort }) => hostPort)) || undefined,
  };
}
