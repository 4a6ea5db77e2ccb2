import type {
  V1HorizontalPodAutoscalerSpec,
  V2ContainerResourceMetricSource,
  V2ContainerResourceMetricStatus,
  V2ExternalMetricSource,
  V2HorizontalPodAutoscaler,
  V2HorizontalPodAutoscalerSpec,
  V2MetricSpec,
} from "@kubernetes/client-node";
import type { Json, Named } from "./model.js";

export const hpaKind = "HorizontalPodAutoscaler";

type Sources = V2ContainerResourceMetricSource & V2ContainerResourceMetricStatus & V2ExternalMetricSource;
/** What any kind of metric may hold: `target` in a spec, and `current` in a status. */
export type MetricSource = Partial<Json<Sources>>;

export type Metric = { type: string } & Partial<Record<Exclude<keyof V2MetricSpec, "type">, MetricSource>>;

/** A user's manifest may be of either version, and may lack any field. */
export type Hpa = Omit<Named<V2HorizontalPodAutoscaler>, "spec"> & {
  spec?: Partial<Json<V2HorizontalPodAutoscalerSpec & V1HorizontalPodAutoscalerSpec>>;
};

export const sourceOf = (each: Metric): MetricSource =>
  each.resource ?? each.containerResource ?? each.external ?? each.pods ?? each.object ?? {};

/** A resource's name, such as cpu, or a metric's. */
export const metricName = (each: Metric): string => sourceOf(each).metric?.name ?? sourceOf(each).name ?? "";

export const isOnCpu = (each: Metric): boolean => sourceOf(each).name === "cpu";

/** With Kubernetes' default, if it lists none. */
export function metricsOf({ spec }: Pick<Hpa, "spec">): Metric[] {
  if (spec?.metrics?.length) return spec.metrics;
  const target = { type: "Utilization", averageUtilization: spec?.targetCPUUtilizationPercentage ?? 80 };
  return [{ type: "Resource", resource: { name: "cpu", target } }];
}
