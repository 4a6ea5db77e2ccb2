import { parseQuantity } from "../../../base/quantity.js";
import { metricName, metricsOf, sourceOf } from "../../../kube/hpa.js";
import type { Hpa, MetricSource } from "../../../kube/hpa.js";
import { mirror } from "../../../kube/mirror.js";
import { keyOf } from "../../../kube/watch.js";
import type { NewEvent } from "../../record/events.js";
import type { Recorder } from "./recorder.js";

function describeAmount({ averageUtilization, averageValue, value }: MetricSource["current"] = {}): string {
  if (averageUtilization !== undefined) return `${averageUtilization}%`;
  const amount = Number(parseQuantity(averageValue ?? value ?? "")?.toPrecision(4));
  return averageValue === undefined ? String(amount) : `${amount} a pod`;
}

function decisionOf(hpa: Hpa): NewEvent {
  const { metadata, spec, status } = hpa;
  const from = status?.currentReplicas ?? 0;
  const to = status?.desiredReplicas ?? 0;
  const target = spec?.scaleTargetRef;
  // The status lists them in the order of the spec.
  const readings = metricsOf(hpa).flatMap((metric, index) => {
    const { current } = sourceOf(status?.currentMetrics?.[index] ?? { type: "" });
    const goal = describeAmount(sourceOf(metric).target);
    return current ? `${metricName(metric)} is ${describeAmount(current)}, for a target of ${goal}` : [];
  });
  const limit = status?.conditions?.find((each) => each.type === "ScalingLimited" && each.status === "True");
  const why = [
    ...readings,
    ...(readings.length > 0 ? (limit?.message ? [limit.message] : []) : ["that is within its bounds"]),
  ];
  return {
    type: "decision",
    channel: "status",
    kind: "rescale",
    subject: `${target?.kind.toLowerCase()}/${metadata.namespace}/${target?.name}`,
    count: to,
    reason: to > from ? "ScaledUp" : "ScaledDown",
    message: `the HPA ${keyOf(metadata)} took ${target?.name} from ${from} to ${to} replicas: ${why.join("; ")}`,
  };
}

/** Follows the run's HPAs by their status, as the controller drops Events once an object has had 25. */
export async function observeHpas({ client, emit, signal }: Recorder, labelSelector: string): Promise<void> {
  const scaledAt = new Map<string | undefined, string | undefined>();
  await mirror<Hpa, true>(client, {
    path: "/apis/autoscaling/v2/horizontalpodautoscalers",
    query: { labelSelector },
    signal,
    keep(hpa) {
      const { uid } = hpa.metadata;
      const time = hpa.status?.lastScaleTime;
      if (time !== undefined && time !== scaledAt.get(uid)) emit(decisionOf(hpa));
      scaledAt.set(uid, time);
      return true;
    },
  });
}
