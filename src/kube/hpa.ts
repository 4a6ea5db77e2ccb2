import type { Condition, Metadata } from "./node.js";
import type { LabelSelector } from "./selector.js";

export const hpaKind = "HorizontalPodAutoscaler";

interface Amount {
  type?: string;
  averageUtilization?: number;
  averageValue?: string;
  value?: string;
}

/** `target` in a spec, and `current` in a status. */
export interface MetricSource {
  /** Of a resource. */
  name?: string;
  container?: string;
  metric?: { name: string; selector?: LabelSelector };
  target?: Amount;
  current?: Amount;
}

export interface Metric {
  type: string;
  resource?: MetricSource;
  containerResource?: MetricSource;
  external?: MetricSource;
  pods?: MetricSource;
  object?: MetricSource;
}

export interface Hpa {
  metadata: Metadata;
  spec?: {
    scaleTargetRef?: { kind: string; name: string };
    minReplicas?: number;
    maxReplicas?: number;
    metrics?: Metric[];
    behavior?: object;
    /** Of autoscaling/v1. */
    targetCPUUtilizationPercentage?: number;
  };
  status?: {
    currentReplicas?: number;
    desiredReplicas?: number;
    lastScaleTime?: string;
    currentMetrics?: Metric[] | null;
    conditions?: Condition[];
  };
}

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
