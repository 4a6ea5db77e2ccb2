import type { Progress } from "../../../base/progress.js";
import { checkHpas } from "./check-hpas.js";
import { checkPodTimes } from "./check-pod-times.js";
import { allSteps } from "./step.js";
import type { Step } from "./step.js";
import { stopTimeDoubts, unscaledIn } from "./unscaled.js";

/** Warns of what will not behave as in a cluster, and returns the doubts that follow for every figure. */
export function checkCaveats(
  steps: Step[],
  { speed, startAt }: { speed?: number | "auto"; startAt?: number },
  file: string,
  warn: Progress,
): string[] {
  const applied = allSteps(steps).flatMap(({ workloads = [] }) => workloads);
  const [scheduled, isScaled] = [unscaledIn(steps), typeof speed === "number" && speed > 1];
  if (startAt === undefined && scheduled.includes("CronJob"))
    warn(`${file}: CronJobs go by the time of day, so the result depends on when this is run; set startAt`);
  for (const kind of isScaled ? scheduled : [])
    warn(
      `${file}: speed: a ${kind} keeps the machine's time, so at speed ${speed} it acts too seldom and the figures are untrusted; use speed auto`,
    );
  checkPodTimes(applied, file, warn);
  const doubts = [...checkHpas(steps, file, warn), ...(isScaled ? stopTimeDoubts(applied) : [])];
  for (const note of doubts) warn(`${file}: the figures will be untrusted. ${note}`);
  return doubts;
}
