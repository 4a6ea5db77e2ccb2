import { groupBy } from "../../../base/order.js";
import { someOf } from "../../../base/wording.js";
import type { Fields } from "../../../base/yaml.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { Scenario } from "../../input/scenario/scenario.js";
import { allSteps } from "../../input/scenario/step.js";
import { hostPathKey, injectedKey, standsFor } from "../../input/workload/origin.js";
import { idOf, podTemplateOf } from "../../input/workload/workload.js";
import type { Named, Workload } from "../../input/workload/workload.js";
import type { Handover } from "./proposal.js";

/** A controller of the real cluster, with the workloads that stand for it in the model. */
export interface Owner extends Named {
  workloads: [Workload, ...Workload[]];
}

export const appliedIn = ({ steps }: Scenario): Workload[] => [
  ...new Map(
    allSteps(steps).flatMap(({ workloads = [], task }) =>
      // A change by name does not reach what a trace replays.
      task.do === "replay" ? [] : workloads.map((each) => [idOf(each), each] as const),
    ),
  ).values(),
];

const annotationOf = (workload: Workload, key: string): string | undefined =>
  "manifest" in workload ? workload.manifest.metadata.annotations?.[key] : undefined;

/** No patch of the owner reaches a container that a webhook adds. */
export const isInjected = (workload: Workload, container: string): boolean =>
  annotationOf(workload, injectedKey)?.split(",").includes(container) ?? false;

export const hasHostPath = (workload: Workload): boolean =>
  annotationOf(workload, hostPathKey) !== undefined ||
  (podTemplateOf(workload)?.spec?.volumes?.some(({ hostPath }) => hostPath) ?? false);

function originOf(workload: Workload): Named {
  const [kind = workload.kind, name = workload.name] = annotationOf(workload, standsFor)?.split("/") ?? [];
  return { kind, name, namespace: workload.namespace };
}

/** Returns the owners by the names that their workloads' figures go by. */
export function ownersIn(scenario: Scenario): Map<string, Owner> {
  const named = appliedIn(scenario).filter((each) => scenario.workloadNames.has(idOf(each)));
  return new Map(
    [...groupBy(named, (each) => idOf(originOf(each))).values()].flatMap((workloads) => {
      const owner = { ...originOf(workloads[0]), workloads };
      return workloads.map((each) => [scenario.workloadNames.get(idOf(each)) ?? "", owner] as const);
    }),
  );
}

export const shortNameOf = ({ namespace, name }: Named): string => `${namespace}/${name}`;

export const ownersOf = (objects: Named[]): string =>
  `The owners of ${someOf([...new Set(objects.map(({ namespace }) => `namespace ${namespace}`))])}`;

/** Returns the patch of the owner's pod template, or `words` if its kind takes no such patch. */
export function templateHandover(
  owner: Owner,
  template: Fields,
  words: string,
): Required<Pick<Handover, "patches" | "byHand">> {
  const { kind, name, namespace } = owner;
  const patch = (apiVersion: string, spec: Fields): KubeObject[] => [
    { apiVersion, kind, metadata: { name, namespace }, spec },
  ];
  if (kind === "Deployment" || kind === "StatefulSet")
    return { patches: patch("apps/v1", { template }), byHand: [] };
  if (kind === "CronJob")
    return { patches: patch("batch/v1", { jobTemplate: { spec: { template } } }), byHand: [] };
  return { patches: [], byHand: [`In the ${kind} ${shortNameOf(owner)}, ${words}.`] };
}
