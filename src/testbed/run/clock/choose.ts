import { messageOf } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import type { Scenario } from "../../input/scenario/scenario.js";
import { Clock } from "./clock.js";
import { ScaledClock } from "./scaled/scaled-clock.js";
import { machineCodes } from "./skipping/machine-code.js";
import { probe } from "./skipping/probe.js";
import { SkippingClock } from "./skipping/skipping-clock.js";

const realTimeWarning = (reason: string): string =>
  `warning: running in real time, as ${reason}; --speed N is the rough way to go faster`;

/** The clock for a scenario in a lab. */
export async function clockFor({ speed = "auto", steps }: Scenario, progress: Progress): Promise<Clock> {
  if (speed !== "auto") return speed > 1 ? new ScaledClock(speed, steps) : new Clock();
  try {
    const machine = process.platform === "linux" && machineCodes[process.arch];
    if (!machine) throw new Error("skipping time needs Linux on amd64 or arm64");
    await probe(machine);
    return new SkippingClock(machine, (reason) => progress(realTimeWarning(reason)));
  } catch (error) {
    progress(realTimeWarning(messageOf(error)));
    return new Clock();
  }
}
