import { someOf } from "../../base/wording.js";
import { describeGuesses } from "../judge/figures/format.js";
import { monthFigures } from "../judge/figures/month.js";
import type { SweepVariant } from "./sweep-result.js";

export function guessNotes(variants: SweepVariant[]): string[] {
  const types = new Set(variants.flatMap(({ figures }) => Object.keys(figures.cost?.guessed ?? {})));
  return types.size > 0 ? [describeGuesses([...types])] : [];
}

/** Says why a variant that has a cost has no figure per month. */
export function monthNotes(variants: SweepVariant[]): string[] {
  const lacking = variants.filter(
    ({ figures }) => figures.costPerHour && !monthFigures.some((name) => figures[name]),
  );
  const [first] = lacking;
  return first
    ? [
        `There is no cost per month for ${someOf(lacking.map(({ label }) => label))}: ${first.unmeasured.settledCostPerHour}. Let the runs go on for longer.`,
      ]
    : [];
}
