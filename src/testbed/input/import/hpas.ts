import { z } from "zod";
import { check } from "../../../base/schema.js";
import { hpaKind, isOnCpu, metricsOf, sourceOf } from "../../../kube/hpa.js";
import type { Hpa, Metric } from "../../../kube/hpa.js";
import type { Metadata } from "../../../kube/model.js";
import type { Condition } from "../../../kube/node.js";
import type { KubeObject } from "../../../kube/objects.js";
import { controllerOf } from "../../../kube/pod.js";
import { requestsOf } from "../../../kube/pod-requests.js";
import type { Container, PodResources } from "../../../kube/pod-requests.js";
import type { Inventory } from "./inventory.js";
import type { Names } from "./names.js";
import { sortedValues } from "../../../base/order.js";
import { modelKindOf } from "./controller-manifest.js";
import { renameSelector } from "./rename-spec.js";

const source = z.looseObject({ target: z.looseObject({}, "missing; dump it as autoscaling/v2") }).optional();
// A dump's reader takes any `value` as text.
const rules = z
  .looseObject({ policies: z.array(z.looseObject({ value: z.coerce.number() })).optional() })
  .optional();
const hpaSchema = z.object({
  spec: z.object({
    scaleTargetRef: z.object({ kind: z.string(), name: z.string() }),
    minReplicas: z.int().min(0).optional(),
    maxReplicas: z.int().min(1),
    metrics: z
      .array(
        z.object({
          type: z.string(),
          resource: source,
          containerResource: source,
          external: source,
          pods: source,
          object: source,
        }),
      )
      .optional(),
    behavior: z.object({ scaleUp: rules, scaleDown: rules }).optional(),
    targetCPUUtilizationPercentage: z.int().optional(),
  }),
});

export type HpaFacts = Pick<Hpa, "spec"> & {
  name: string;
  namespace: string;
  isKeda: boolean;
  isInactive: boolean;
};

export const hpaFactsOf = (
  item: { metadata: Metadata; status?: { conditions?: Condition[] } },
  where: string,
): HpaFacts => ({
  name: item.metadata.name,
  namespace: item.metadata.namespace || "default",
  isKeda:
    controllerOf(item)?.kind === "ScaledObject" ||
    item.metadata.labels?.["scaledobject.keda.sh/name"] !== undefined,
  isInactive:
    item.status?.conditions?.some(
      ({ type, status, reason }) =>
        type === "ScalingActive" && status === "False" && reason !== "ScalingDisabled",
    ) ?? false,
  ...(check(hpaSchema, item, where) as Pick<Hpa, "spec">),
});

/** Returns the ids in the dump that an HPA's workload can have. An operator may pass its replicas on to a workload of the same name. */
export const targetIdsOf = ({ namespace, spec }: HpaFacts): string[] =>
  [modelKindOf(spec?.scaleTargetRef?.kind ?? ""), "Deployment", "StatefulSet"].map(
    (kind) => `${kind}/${namespace}/${spec?.scaleTargetRef?.name}`,
  );

/** Traffic gives each container that has a request the same utilisation, so the largest will do. */
function mainContainer(target: KubeObject): string | undefined {
  const { spec } = (target.spec?.template ?? {}) as { spec?: PodResources };
  const cores = (each: Container): number => requestsOf(each).get("cpu") ?? 0;
  return spec?.containers?.toSorted((a, b) => cores(b) - cores(a))[0]?.name;
}

/** In a form that a traffic step can supply. */
function suppliable(
  written: Metric,
  workload: KubeObject,
  names: Names,
  note: (what: string) => void,
): Metric {
  const { name, metric, target } = sourceOf(written);
  if (written.containerResource) {
    note("a container's metric is taken of the one that requests most CPU");
    return { type: written.type, containerResource: { name, container: mainContainer(workload), target } };
  }
  if (!metric) return { type: "Resource", resource: { name, target } };
  if (!written.external)
    note("a custom metric becomes an external one, whose traffic is its sum over the pods");
  // Other workloads may have a custom metric of the same name.
  const selector = written.external
    ? renameSelector(metric.selector, names)
    : { matchLabels: { workload: workload.metadata.name } };
  return {
    type: "External",
    external: { metric: { name: names.of("metric", metric.name), selector }, target },
  };
}

/** KEDA takes a worker to 0 replicas and back, and feeds its HPA in between. A lab has only the HPA. */
function noteKedaWorkers({ hpas, kedaWorkers, notes }: Inventory, written: Map<string, KubeObject[]>): void {
  const scaled = [...hpas.values()].filter(({ isKeda }) => isKeda);
  const workers = new Set([
    ...kedaWorkers,
    ...scaled.map(({ namespace, spec }) => `${namespace}/${spec?.scaleTargetRef?.name}`),
  ]);
  for (const id of written.keys()) {
    const [kind = "", namespace, name = ""] = id.split("/");
    if (workers.has(`${namespace}/${name}`))
      notes.add(
        "KEDA's workers, which without their triggers keep their size, unless a curve or --prometheus gives their replicas",
        { kind, namespace, name },
      );
  }
}

/** `written` has, by the id in the dump, the objects that stand for each workload. */
export function importHpas(
  inventory: Inventory,
  written: Map<string, KubeObject[]>,
  names: Names,
): KubeObject[] {
  const { hpas, notes } = inventory;
  noteKedaWorkers(inventory, written);
  return sortedValues(hpas).flatMap((hpa) => {
    const { name, namespace, spec: { minReplicas, maxReplicas, behavior } = {} } = hpa;
    const note = (what: string): void => notes.add(what, { kind: hpaKind, namespace, name });
    const [target] = targetIdsOf(hpa).flatMap((id) => written.get(id) ?? []);
    if (!target) {
      note("left out, as what they scale is not imported");
      return [];
    }
    const all = metricsOf(hpa).map((each) => suppliable(each, target, names, note));
    const usable = all.filter((each) => each.external ?? isOnCpu(each));
    if (usable.length > 0 && usable.length < all.length)
      note("their memory metric is left out, as the lab has none and they could then never scale down");
    if (hpa.isInactive) note("they cannot read their metrics in the dump, and work in the model");
    if (minReplicas === 0)
      note("their minimum of 0 replicas is raised to 1, as the lab's HPAs cannot scale to zero");
    return {
      apiVersion: "autoscaling/v2",
      kind: hpaKind,
      metadata: { name: names.of("workload", name), namespace: target.metadata.namespace },
      spec: {
        scaleTargetRef: { apiVersion: target.apiVersion, kind: target.kind, name: target.metadata.name },
        minReplicas: minReplicas || undefined,
        maxReplicas,
        metrics: usable.length > 0 ? usable : all,
        behavior,
      },
    };
  });
}
