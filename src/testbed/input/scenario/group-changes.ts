import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import type { Fields } from "../../../base/yaml.js";
import type { Input } from "../../../cloud/config/documents.js";
import { configOf, patched } from "../../../cloud/config/input.js";
import type { Guess } from "../prices/apply-prices.js";
import type { PriceList } from "../prices/price-list.js";
import { changeGroup } from "../changes/groups.js";
import { NodeTypes } from "../changes/node-types.js";
import type { Changes } from "../changes/schema.js";
import { fitToGroups } from "./starting-nodes.js";
import type { Step } from "./step.js";
import { waitTitleOf } from "./steps/wait.js";

/** The part of a scenario that a change in its groups touches. */
interface Model {
  input: Input | undefined;
  guesses: Guess[];
  prices: PriceList;
  simulation: Fields | undefined;
  steps: Step[];
}

/** Makes a scenario's changes in its groups, and fits its setup to them. */
export function withGroupChanges(
  model: Model,
  { groups: changes = {} }: Changes,
  file: string,
  warn: Progress,
): Model {
  const { guesses, prices, simulation = {}, steps } = model;
  const source = `${file}: changes.groups`;
  if (Object.keys(changes).length === 0) return model;
  if (!model.input)
    throw new InputError(`${source}: the scenario has no groups of its own; add provider.files.`);
  // A new type's price must go over any that the scenario's simulation gives.
  const input = patched(model.input, { simulation }, `${file}: provider`);
  const config = configOf(input);
  const types = new NodeTypes(config, prices, guesses);
  const changed = Object.entries(changes).reduce(
    (groups, [name, change]) =>
      changeGroup(groups, name, change, { types, source: `${source}.${name}`, warn }),
    { input, guesses },
  );
  const fit = fitToGroups(config.groups, configOf(changed.input).groups, warn);
  function fitted(step: Step): Step {
    const task = fit(step.task);
    return { ...step, task, title: task.do === "wait" ? waitTitleOf(task) : step.title };
  }
  return {
    ...changed,
    prices,
    simulation: undefined,
    steps: steps.map((step) => (step.isSetup && !step.isWarmUp ? fitted(step) : step)),
  };
}
