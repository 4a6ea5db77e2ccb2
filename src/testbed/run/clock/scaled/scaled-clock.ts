import type { Fields } from "../../../../base/yaml.js";
import type { Input } from "../../../../cloud/config/documents.js";
import { patched } from "../../../../cloud/config/input.js";
import { allSteps } from "../../../input/scenario/step.js";
import type { Step } from "../../../input/scenario/step.js";
import { gpuResource } from "../../../input/workload/simple-pods.js";
import type { ClockKind } from "../../../record/events.js";
import { Clock } from "../clock.js";
import type { LabFacts } from "../clock.js";
import { autoscalerFlags } from "./autoscaler-timers.js";
import { apiserverFlags, controllerManagerFlags, schedulerConfig } from "./kubernetes-timers.js";
import { addPacePod, clearStrandedPods } from "./pace.js";
import { pacedAt } from "./paced-pods.js";

/** Divides every timer that can be set, and makes up for some that cannot. */
export class ScaledClock extends Clock {
  override readonly speed: number;
  private readonly steps: Step[];

  constructor(speed: number, steps: Step[]) {
    super();
    this.speed = speed;
    this.steps = steps;
  }

  override get kind(): ClockKind {
    return "scaled";
  }

  override flagsFor(component: string, args: string[], lab: LabFacts): string[] {
    const { speed } = this;
    if (component === "apiserver") return apiserverFlags(speed);
    if (component === "controller-manager") return controllerManagerFlags(speed);
    return component === "autoscaler" ? autoscalerFlags(lab.autoscalerDefaults, args, speed) : [];
  }

  override schedulerConfigFor(config: Fields = {}): Fields {
    return schedulerConfig(config, this.speed);
  }

  override inputFor(input: Input): Input {
    return patched(input, { simulation: { speed: this.speed } }, input.config.source);
  }

  override manifestFor(object: Fields): Fields {
    return pacedAt(this.speed, object);
  }

  override async prepare(lab: LabFacts): Promise<void> {
    await clearStrandedPods(lab, this.speed);
    const hasGpuPods = allSteps(this.steps).some(
      (step) =>
        step.hasGpuPods ?? step.workloads?.some((workload) => JSON.stringify(workload).includes(gpuResource)),
    );
    if (lab.programs.autoscaler) await addPacePod(lab, hasGpuPods);
  }
}
