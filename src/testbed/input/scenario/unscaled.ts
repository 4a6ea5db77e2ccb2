import { allSteps } from "./step.js";
import type { Step } from "./step.js";

/** Their controllers go by a schedule, or by windows, that no flag of the lab divides. */
const unscaledKinds = ["CronJob", "HorizontalPodAutoscaler"];

/** Which of those the steps create. */
export function unscaledIn(steps: Step[]): string[] {
  const created = allSteps(steps).flatMap(({ workloads = [], kinds = [] }) => [...workloads, ...kinds]);
  return unscaledKinds.filter((name) => created.some(({ kind }) => kind === name));
}
