import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import { conditionTaint } from "../../../kube/node.js";
import type { Resources } from "../../../kube/pod-requests.js";
import type { SelectorTerm, Toleration } from "../../../kube/pod.js";
import type { LabelSelector } from "../../../kube/selector.js";
import { defaultGraceSeconds } from "../workload/pod-times.js";

/** A rule that selects other pods: a spread constraint, or a term of pod affinity. */
export interface PodRule {
  labelSelector?: LabelSelector;
  namespaceSelector?: LabelSelector;
  namespaces?: string[];
  topologyKey: string;
  matchLabelKeys?: string[];
  mismatchLabelKeys?: string[];
}

export interface PodAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: PodRule[];
  preferredDuringSchedulingIgnoredDuringExecution?: { weight: number; podAffinityTerm: PodRule }[];
}

export interface Affinity {
  nodeAffinity?: {
    requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms: SelectorTerm[] };
    preferredDuringSchedulingIgnoredDuringExecution?: { weight: number; preference: SelectorTerm }[];
  };
  podAffinity?: PodAffinity;
  podAntiAffinity?: PodAffinity;
}

interface Container {
  name?: string;
  image?: string;
  resources?: Resources;
  restartPolicy?: string;
  ports?: { containerPort?: number; hostPort?: number; protocol?: string }[];
}

interface Volume {
  name: string;
  emptyDir?: { medium?: string };
  hostPath?: object;
  persistentVolumeClaim?: { claimName: string };
  ephemeral?: object;
}

export interface EssentialSpec {
  containers: Container[];
  initContainers?: Container[];
  resources?: Resources;
  nodeSelector?: StringMap;
  affinity?: Affinity;
  topologySpreadConstraints?: PodRule[];
  tolerations?: Toleration[];
  volumes?: Volume[];
  terminationGracePeriodSeconds?: number;
}

export interface RawTemplate {
  metadata?: { labels?: StringMap; annotations?: StringMap };
  spec?: Partial<EssentialSpec> & {
    overhead?: StringMap;
    priority?: number;
    priorityClassName?: string;
    preemptionPolicy?: string;
    schedulerName?: string;
    restartPolicy?: string;
    resourceClaims?: object[];
    schedulingGates?: object[];
  };
}

/** All that scheduling and draining depend on, and nothing else. */
export interface EssentialTemplate {
  labels: StringMap;
  annotations: StringMap;
  spec: EssentialSpec;
  claims: { volume: string; claim: string }[];
  priorityClass?: { name: string; value?: number; preemptionPolicy?: string };
}

const perPodLabel =
  /^(pod-template-hash|pod-template-generation|controller-revision-hash)$|pod-name$|pod-index$|job-completion-index$|job-name$|controller-uid$|^kwok-grpc-provider\//;
const evictionAnnotation =
  /^cluster-autoscaler\.kubernetes\.io\/(safe-to-evict|safe-to-evict-local-volumes|enable-ds-eviction|pod-scale-up-delay)$/;
const hostname = "kubernetes.io/hostname";

const pick = (map: StringMap | undefined, keep: (key: string) => boolean): StringMap =>
  Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => keep(key)));
const unlessEmpty = <Value extends object>(value: Value | undefined): Value | undefined =>
  value && Object.values(value).some((child) => child !== undefined) ? value : undefined;

function essentialResources(resources: Resources | undefined): Resources | undefined {
  const requests = { ...resources?.limits, ...resources?.requests };
  return unlessEmpty({
    requests: unlessEmpty(requests),
    // A CPU limit caps the use that an HPA sees. An extended resource must have a limit too.
    limits: unlessEmpty({
      ...pick(resources?.limits, (name) => name === "cpu"),
      ...pick(requests, (name) => /\/|^hugepages-/.test(name)),
    }),
  });
}

function essentialContainer(name: string, { resources, restartPolicy, ports }: Container): Container {
  const hostPorts = ports
    ?.filter(({ hostPort }) => hostPort)
    .map(({ hostPort, protocol }) => ({ containerPort: hostPort, hostPort, protocol }));
  return {
    name,
    image: "pause",
    resources: essentialResources(resources),
    restartPolicy: restartPolicy === "Always" ? restartPolicy : undefined,
    ports: unlessEmpty(hostPorts),
  };
}

/** The API server writes a pod's own values of its matchLabelKeys into the selector, and will do so again. */
function essentialRule<Rule extends PodRule>(rule: Rule): Rule {
  const merged = [...(rule.matchLabelKeys ?? []), ...(rule.mismatchLabelKeys ?? [])];
  const matchExpressions = unlessEmpty(
    rule.labelSelector?.matchExpressions?.filter(({ key }) => !merged.includes(key)),
  );
  return {
    ...rule,
    labelSelector: rule.labelSelector && { matchLabels: rule.labelSelector.matchLabels, matchExpressions },
  };
}

export function mapPodRules(
  affinity: PodAffinity | undefined,
  change: (rule: PodRule) => PodRule,
): PodAffinity | undefined {
  return unlessEmpty({
    requiredDuringSchedulingIgnoredDuringExecution:
      affinity?.requiredDuringSchedulingIgnoredDuringExecution?.map(change),
    preferredDuringSchedulingIgnoredDuringExecution:
      affinity?.preferredDuringSchedulingIgnoredDuringExecution?.map(({ weight, podAffinityTerm }) => ({
        weight,
        podAffinityTerm: change(podAffinityTerm),
      })),
  });
}

const isAddedToEveryPod = ({ key = "", tolerationSeconds }: Toleration): boolean =>
  conditionTaint.test(key) && tolerationSeconds === 300;

/** `note` is told of each thing that matters to scheduling and cannot be kept. */
export function essentialTemplate(
  { metadata, spec = {} }: RawTemplate,
  note: (what: string) => void,
): EssentialTemplate {
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const namesNodes = ({ matchFields, matchExpressions }: SelectorTerm): boolean =>
    Boolean(
      matchFields?.length ||
      matchExpressions?.some(({ key, operator }) => key === hostname && operator === "In"),
    );
  const required = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const isPinned = required?.nodeSelectorTerms?.some(namesNodes);
  if (isPinned || spec.nodeSelector?.[hostname])
    note("a rule that names a node is left out, as the nodes get new names");
  if (spec.resourceClaims?.length) note("DRA claims are left out");
  if (spec.schedulingGates?.length) note("scheduling gates are left out");
  if (spec.schedulerName && spec.schedulerName !== "default-scheduler")
    note("the default scheduler stands in for another");
  if (spec.volumes?.some(({ ephemeral }) => ephemeral)) note("ephemeral volumes are left out");
  const local = (spec.volumes ?? []).flatMap(({ name, emptyDir, hostPath }) =>
    hostPath || (emptyDir && emptyDir.medium !== "Memory") ? [{ name, emptyDir: {} }] : [],
  );
  // A pod's overhead comes from a RuntimeClass that the lab lacks, so one more container asks for it.
  const containers = [
    ...(spec.containers ?? []),
    ...(spec.overhead ? [{ resources: { requests: spec.overhead } }] : []),
  ];
  const grace = spec.terminationGracePeriodSeconds;
  const name = spec.priorityClassName || (spec.priority ? `priority${spec.priority}` : undefined);
  return {
    labels: pick(metadata?.labels, (key) => !perPodLabel.test(key)),
    annotations: pick(
      metadata?.annotations,
      (key) => evictionAnnotation.test(key) || key === keys.stopsIn || key === keys.runsFor,
    ),
    claims: (spec.volumes ?? []).flatMap(({ name: volume, persistentVolumeClaim: source }) =>
      source ? [{ volume, claim: source.claimName }] : [],
    ),
    priorityClass: name ? { name, value: spec.priority, preemptionPolicy: spec.preemptionPolicy } : undefined,
    spec: {
      containers: containers.map((container, index) => essentialContainer(`c${index}`, container)),
      initContainers: unlessEmpty(
        spec.initContainers
          ?.map((container, index) => essentialContainer(`init${index}`, container))
          .filter(({ resources }) => resources),
      ),
      resources: essentialResources(spec.resources),
      nodeSelector: unlessEmpty(pick(spec.nodeSelector, (key) => key !== hostname)),
      affinity: unlessEmpty({
        nodeAffinity: unlessEmpty({
          requiredDuringSchedulingIgnoredDuringExecution: isPinned ? undefined : required,
          preferredDuringSchedulingIgnoredDuringExecution: unlessEmpty(
            nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution?.filter(
              ({ preference }) => !namesNodes(preference),
            ),
          ),
        }),
        podAffinity: mapPodRules(podAffinity, essentialRule),
        podAntiAffinity: mapPodRules(podAntiAffinity, essentialRule),
      }),
      topologySpreadConstraints: unlessEmpty(spec.topologySpreadConstraints?.map(essentialRule)),
      tolerations: unlessEmpty(spec.tolerations?.filter((each) => !isAddedToEveryPod(each))),
      volumes: unlessEmpty(local),
      // Left out if it is the default, which a pod spells out and its controller may not.
      terminationGracePeriodSeconds: grace === defaultGraceSeconds ? undefined : grace,
    },
  };
}
