import type { Scenario } from "../input/scenario/scenario.js";
import type { Step } from "../input/scenario/step.js";
import { secondsOf } from "../input/scenario/steps/parallel.js";

/** How long the measured steps last by the clock, which leaves out their waits. */
export const fixedSecondsOf = ({ steps, measureFrom }: Scenario): number =>
  secondsOf(steps.slice(steps.findIndex(({ name, isSetup }) => !isSetup && name === (measureFrom ?? name))));

/** The scenario with a last step that lets it go on until it has measured `seconds`. */
export function heldTo(scenario: Scenario, seconds: number): Scenario {
  if (fixedSecondsOf(scenario) >= seconds) return scenario;
  const hold: Step = {
    type: "sleep",
    source: `${scenario.file}: sweep.span`,
    name: undefined,
    title: `go on to the sweep's span of ${seconds} s`,
    task: { do: "hold", seconds },
  };
  return { ...scenario, steps: [...scenario.steps, hold] };
}
