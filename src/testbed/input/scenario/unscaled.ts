import { keys } from "../../../cloud/config/keys.js";
import { podTemplateOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import { allSteps } from "./step.js";
import type { Step } from "./step.js";

/** Their controllers go by a schedule, or by windows, that no flag of the lab divides. */
const unscaledKinds = ["CronJob", "HorizontalPodAutoscaler"];

/** Which of those the steps create. */
export function unscaledIn(steps: Step[]): string[] {
  const created = allSteps(steps).flatMap(({ workloads = [], kinds = [] }) => [...workloads, ...kinds]);
  return unscaledKinds.filter((name) => created.some(({ kind }) => kind === name));
}

export const stopTimeDoubts = (workloads: Workload[]): string[] =>
  workloads.some((each) => podTemplateOf(each)?.metadata?.annotations?.[keys.stopsIn] !== undefined)
    ? ["At a scaled speed pods get no grace period, so they stop at once. Use speed auto."]
    : [];
