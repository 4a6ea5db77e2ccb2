import { keys } from "../../../cloud/config/keys.js";
import type { PodTimes } from "../workload/pod-times.js";
import { subjectOf } from "./pod-groups.js";
import type { PodGroup } from "./pod-groups.js";
import type { Inventory } from "./inventory.js";
import { groupBy } from "../../../base/order.js";

const yearMs = 365 * 86_400_000;

function medianMs(seconds: (number | undefined)[] = []): number | undefined {
  const known = seconds.filter((each) => each !== undefined).sort((a, b) => a - b);
  const middle = known[Math.floor((known.length - 1) / 2)];
  return middle === undefined ? undefined : Math.round(middle) * 1000;
}

/** Returns a function that says how long a pod group's pods take, going by the dump's pods and finished Jobs. */
export function createTimer({ jobs, pods, notes }: Inventory): (podGroup: PodGroup) => PodTimes {
  /** The Jobs of one CronJob are taken to be alike. */
  function familyOf(namespace: string, job: string): string {
    const parent = jobs.get(`Job/${namespace}/${job}`)?.parent;
    return parent === undefined ? `Job/${namespace}/${job}` : `CronJob/${namespace}/${parent}`;
  }
  const finishedPods = groupBy(
    [...pods.values()].filter(({ owner, runSeconds }) => owner?.kind === "Job" && runSeconds !== undefined),
    ({ namespace, owner }) => familyOf(namespace, owner?.name ?? ""),
  );
  const finishedJobs = groupBy(
    [...jobs.values()].filter(({ runSeconds }) => runSeconds !== undefined),
    ({ namespace, name }) => familyOf(namespace, name),
  );

  function ofJob(podGroup: PodGroup): PodTimes {
    const { kind, namespace, name } = podGroup;
    const family = kind === "Job" ? familyOf(namespace, name) : `${kind}/${namespace}/${name}`;
    const byPods = medianMs(finishedPods.get(family)?.map(({ runSeconds }) => runSeconds));
    const byJobs = medianMs(finishedJobs.get(family)?.map(({ runSeconds }) => runSeconds));
    const note = (what: string): void => notes.add(what, subjectOf(podGroup));
    if (byPods === undefined && byJobs !== undefined)
      note("their pods' time is taken from a finished Job, and includes any wait for a node");
    const runsFor = byPods ?? byJobs;
    if (runsFor === undefined)
      note(
        kind === "Job"
          ? "nothing shows how long their pods take, so those keep running; correct runs-for in workloads.yaml"
          : "nothing shows how long their pods take, so those finish at once; add runs-for in workloads.yaml",
      );
    else if (podGroup.pods.length > 0) note("their running pods take their whole time again");
    return { runsFor: runsFor ?? (kind === "Job" ? yearMs : undefined) };
  }

  return (podGroup) => {
    if (podGroup.job) return keys.runsFor in podGroup.template.annotations ? {} : ofJob(podGroup);
    const startsIn = medianMs(podGroup.pods.map(({ startSeconds }) => startSeconds));
    if (startsIn === undefined && podGroup.kind !== "Pod")
      notes.add(
        "nothing shows how long their pods take to start, so those start at once",
        subjectOf(podGroup),
      );
    return { startsIn: startsIn || undefined };
  };
}
