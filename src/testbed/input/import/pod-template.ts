import type { V1PodAffinity, V1PodAffinityTerm } from "@kubernetes/client-node";
import { groupBy } from "../../../base/order.js";
import type { Json } from "../../../kube/model.js";
import type { StringMap } from "../../../kube/node.js";
import { conditionTaint } from "../../../kube/node.js";
import type { Container, Resources } from "../../../kube/pod-requests.js";
import type { PodSpec, Toleration } from "../../../kube/pod.js";
import { defaultGraceSeconds } from "../workload/pod-times.js";
import type { SourcePod } from "./source-pod.js";

/** A rule that selects other pods: a spread constraint, or a term of pod affinity. */
export type PodRule = Json<V1PodAffinityTerm>;
export type PodAffinity = Json<V1PodAffinity>;

export interface EssentialSpec extends Pick<
  PodSpec,
  | "resources"
  | "nodeSelector"
  | "affinity"
  | "tolerations"
  | "schedulingGates"
  | "volumes"
  | "terminationGracePeriodSeconds"
> {
  containers: Container[];
  initContainers?: Container[];
  topologySpreadConstraints?: PodRule[];
}

/** All that scheduling and draining depend on but labels and claims, in a form that the lab can run. */
export interface EssentialTemplate {
  annotations: StringMap;
  spec: EssentialSpec;
  hasHostPath?: true;
  priorityClass?: { name: string; value?: number; preemptionPolicy?: string };
}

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

function essentialContainer(
  standIn: string,
  { name = standIn, resources, restartPolicy, ports }: Container,
): Container {
  // A port may be listed once for each of the node's addresses, which the model leaves out.
  const hostPorts = [
    ...groupBy(ports ?? [], ({ hostPort, protocol }) => `${hostPort}/${protocol ?? "TCP"}`).values(),
  ].map(([{ hostPort = 0, protocol }]) => ({ containerPort: hostPort, hostPort, protocol }));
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
  { annotations, spec }: SourcePod,
  note: (what: string) => void,
): EssentialTemplate {
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  if (spec.resourceClaims?.length) note("DRA claims are left out");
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
    annotations,
    hasHostPath: spec.volumes?.some(({ hostPath }) => hostPath) ? true : undefined,
    priorityClass: name ? { name, value: spec.priority, preemptionPolicy: spec.preemptionPolicy } : undefined,
    spec: {
      containers: containers.map((container, index) => essentialContainer(`c${index}`, container)),
      initContainers: unlessEmpty(
        spec.initContainers
          ?.map((container, index) => essentialContainer(`init${index}`, container))
          .filter(({ resources }) => resources),
      ),
      resources: essentialResources(spec.resources),
      nodeSelector: unlessEmpty(spec.nodeSelector),
      affinity: unlessEmpty({
        nodeAffinity: unlessEmpty(nodeAffinity),
        podAffinity: mapPodRules(podAffinity, essentialRule),
        podAntiAffinity: mapPodRules(podAntiAffinity, essentialRule),
      }),
      topologySpreadConstraints: unlessEmpty(spec.topologySpreadConstraints?.map(essentialRule)),
      tolerations: unlessEmpty(spec.tolerations?.filter((each) => !isAddedToEveryPod(each))),
      schedulingGates: unlessEmpty(spec.schedulingGates),
      volumes: unlessEmpty(local),
      // Left out if it is the default, which a pod spells out and its controller may not.
      terminationGracePeriodSeconds: grace === defaultGraceSeconds ? undefined : grace,
    },
  };
}
