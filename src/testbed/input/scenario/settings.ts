import { isFields } from "../../../base/yaml.js";
import type { Config } from "../../../cloud/config/config.js";
import type { Scenario } from "./scenario.js";
import type { Step } from "./step.js";

function* leaves(value: unknown, path: string): Generator<[string, string]> {
  if (!isFields(value)) {
    if (value !== undefined) yield [path, typeof value === "string" ? value : JSON.stringify(value)];
  } else for (const [key, child] of Object.entries(value)) yield* leaves(child, `${path}.${key}`);
}

const titles = (key: string, steps: Step[]): [string, string][] =>
  steps
    .slice(0, 200)
    .map(({ title, seconds }, index) => [`${key}[${index}]`, seconds ? `${title} (${seconds} s)` : title]);

/** The set-up as flat text, so that two runs can be compared line by line. */
export function settingsOf(
  { steps, measureFrom, scheduler, priorities }: Scenario,
  config: Config,
  document: unknown,
): Record<string, string> {
  const groups = config.groups.map(({ id, min, max, desired, template }) => [
    id,
    {
      min,
      max,
      desired,
      allocatable: template.status.allocatable,
      labels: template.labels,
      taints: template.taints,
    },
  ]);
  return Object.fromEntries([
    ...leaves(document, "config"),
    ...leaves(Object.fromEntries(groups), "groups"),
    ...leaves(priorities, "priorities"),
    ...leaves(scheduler, "scheduler"),
    ...titles(
      "setup",
      steps.filter(({ isSetup }) => isSetup),
    ),
    ...titles(
      "steps",
      steps.filter(({ isSetup }) => !isSetup),
    ),
    ...leaves(measureFrom, "measureFrom"),
  ]);
}
