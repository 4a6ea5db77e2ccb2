import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { someOf } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import { defaultGraceSeconds, longestSeconds, readPodTimes } from "../workload/pod-times.js";
import { idOf, podTemplateOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";

const remarks = {
  instant: `these Jobs' pods finish at once; annotate them with ${keys.runsFor}`,
  unused: `these pods have a long grace period, but stop at once; annotate them with ${keys.stopsIn}`,
  cut: "these pods are stopped before their stop time is over; raise their terminationGracePeriodSeconds",
};

/** Throws for a time that would be ignored, and names any remark that is due. */
function remarksOn(workload: Workload): (keyof typeof remarks)[] {
  const template = podTemplateOf(workload);
  if (!template) return [];
  const source = `${workload.source}: ${idOf(workload)}`;
  const { runsFor, stopsIn } = readPodTimes(template.metadata?.annotations, source);
  const own = "manifest" in workload && workload.kind !== "Pod" ? workload.manifest.metadata.annotations : {};
  if (Object.keys(readPodTimes(own, source)).length > 0)
    throw new InputError(
      `${source}: metadata.annotations: a pod's times have no effect here; move them to the pod template's metadata.`,
    );
  const { restartPolicy = "Always", terminationGracePeriodSeconds: grace = defaultGraceSeconds } =
    template.spec;
  const isJob = workload.kind.includes("Job");
  if (runsFor !== undefined && restartPolicy === "Always" && !isJob)
    throw new InputError(
      `${source}: ${keys.runsFor}: a pod whose restartPolicy is Always never finishes; use a Job, or remove the annotation.`,
    );
  return [
    isJob && runsFor === undefined && ("instant" as const),
    stopsIn === undefined && grace > defaultGraceSeconds && ("unused" as const),
    stopsIn !== undefined && longestSeconds(stopsIn) > grace && ("cut" as const),
  ].filter((remark) => remark !== false);
}

/** One warning for each kind of remark, as an import may have hundreds of workloads. */
export function checkPodTimes(workloads: Workload[], file: string, warn: Progress): void {
  const found = workloads.flatMap((each) => remarksOn(each).map((remark) => ({ remark, id: idOf(each) })));
  for (const [name, text] of Object.entries(remarks)) {
    const ids = new Set(found.filter(({ remark }) => remark === name).map(({ id }) => id));
    if (ids.size > 0) warn(`${file}: ${text}: ${someOf([...ids], 10)}`);
  }
}
