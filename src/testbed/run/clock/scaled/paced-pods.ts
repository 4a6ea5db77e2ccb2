import { parseDuration } from "../../../../base/duration.js";
import { isFields } from "../../../../base/yaml.js";
import type { Fields } from "../../../../base/yaml.js";
import { faster } from "../../../../cloud/config/speed.js";
import type { StringMap } from "../../../../kube/node.js";
import { effectiveRequests } from "../../../../kube/pod-requests.js";
import { annotationsFor, readPodTimes } from "../../../input/workload/pod-times.js";
import { gpuResource } from "../../../input/workload/simple-pods.js";

const scaleUpDelay = "cluster-autoscaler.kubernetes.io/pod-scale-up-delay";

/**
 * At speed, pods end at once and not within a grace period: the autoscaler looks at a drain only every 5 s. And the
 * lab's pace pod has turned off its wait of 30 s for a GPU pod, so such a pod asks for that wait itself.
 */
export function pacedAt(speed: number, object: Fields): Fields {
  const { spec, metadata } = object;
  if (!isFields(spec)) return object;
  if (!Array.isArray(spec.containers)) {
    const inner = ["template", "jobTemplate"].flatMap((key) =>
      isFields(spec[key]) ? [[key, pacedAt(speed, spec[key])]] : [],
    );
    return { ...object, spec: { ...spec, ...(Object.fromEntries(inner) as Fields) } };
  }
  const own = (isFields(metadata) ? metadata : {}) as { annotations?: StringMap };
  const isForGpu = effectiveRequests(spec).has(gpuResource);
  const delayMs = parseDuration(own.annotations?.[scaleUpDelay] ?? "") ?? (isForGpu ? 30_000 : undefined);
  const { startsIn, runsFor } = readPodTimes(own.annotations, "a pod");
  const annotations = {
    ...own.annotations,
    ...annotationsFor({ startsIn: faster(startsIn, speed), runsFor: faster(runsFor, speed) }),
    ...(delayMs !== undefined && { [scaleUpDelay]: `${Math.ceil(delayMs / speed + 500)}ms` }),
  };
  return {
    ...object,
    metadata: { ...own, annotations },
    spec: { ...spec, terminationGracePeriodSeconds: 0 },
  };
}
