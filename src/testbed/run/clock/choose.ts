import { messageOf } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import type { Scenario } from "../../input/scenario/scenario.js";
import { allSteps } from "../../input/scenario/step.js";
import type { Step } from "../../input/scenario/step.js";
import { Clock } from "./clock.js";
import { machineCodes } from "./skipping/machine-code.js";
import { probe } from "./skipping/probe.js";
import { SkippingClock } from "./skipping/skipping-clock.js";

const realTimeWarning = (reason: string): string => `warning: running in real time, as ${reason}`;

/** How long before `startAt` the lab's date begins: time enough for its start and its setup, as a date only moves on. */
function leadMs(steps: Step[]): number {
  const longest = ({ task, seconds = 0 }: Step): number => (task.do === "wait" ? task.seconds : seconds);
  return (
    allSteps(steps.filter(({ isSetup }) => isSetup)).reduce((sum, step) => sum + longest(step), 900) * 1000
  );
}

/** The clock for a scenario in a lab. */
export async function clockFor(
  { speed = "auto", steps, startAt }: Scenario,
  progress: Progress,
): Promise<Clock> {
  if (speed === 1) return new Clock();
  try {
    const machine = process.platform === "linux" && machineCodes[process.arch];
    if (!machine) throw new Error("skipping time needs Linux on amd64 or arm64");
    await probe(machine);
    return new SkippingClock(machine, {
      onRefusal: (reason) => progress(realTimeWarning(reason)),
      wallMs: startAt && startAt - leadMs(steps),
      speedLimit: speed === "auto" ? undefined : speed,
    });
  } catch (error) {
    progress(realTimeWarning(messageOf(error)));
    return new Clock();
  }
}
