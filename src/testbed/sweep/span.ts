import type { Scenario } from "../input/scenario/scenario.js";
import type { Step } from "../input/scenario/step.js";
import { secondsOf } from "../input/scenario/steps/parallel.js";
import type { FigureName } from "../judge/figures/figures.js";
import { historyOf } from "../judge/history/history.js";
import type { Result } from "../judge/result/result-schema.js";
import { resultOf } from "../judge/result/result.js";
import type { RunEvent } from "../record/events.js";

/** The figures that grow with time, or are averages over it. The others are about single pods and waves. */
export const overTime: FigureName[] = [
  "cost",
  "nodeHours",
  "cpuUtilisation",
  "memoryUtilisation",
  "unavailablePodSeconds",
  "failedLaunches",
  "interruptions",
  "loops",
  "providerCalls",
  "duration",
];

/** How long the measured steps last by the clock, which leaves out their waits. */
export const fixedSecondsOf = ({ steps, measureFrom }: Scenario): number =>
  secondsOf(
    measureFrom === undefined ? steps : steps.slice(steps.findIndex(({ name }) => name === measureFrom)),
  );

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

/** The result with its figures over time counted for `seconds` only. */
export async function cutTo(
  result: Result,
  log: AsyncIterable<RunEvent> | Iterable<RunEvent>,
  seconds: number,
): Promise<Result> {
  async function* early(): AsyncGenerator<RunEvent> {
    let [measureFrom, end]: [string | undefined, number] = [undefined, seconds];
    for await (const event of log) {
      if (event.type === "run" && (measureFrom = event.measureFrom) !== undefined) end = Infinity;
      if (event.type === "step" && end === Infinity && event.name === measureFrom) end = event.at + seconds;
      if (event.at <= end) yield event;
    }
    yield { type: "end", at: end };
  }
  const cut = resultOf(await historyOf(early()));
  const mixed = <Some extends object>(whole: Some, part: object = {}): Some => ({
    ...whole,
    ...Object.fromEntries(Object.entries(part).filter(([name]) => overTime.includes(name as FigureName))),
  });
  const byName = (part: "workloads" | "groups"): Result["groups"] =>
    Object.fromEntries(
      Object.entries(result[part]).map(([name, figures]) => [name, mixed(figures, cut[part][name])]),
    );
  return {
    ...result,
    figures: mixed(result.figures, cut.figures),
    workloads: byName("workloads"),
    groups: byName("groups"),
  };
}
