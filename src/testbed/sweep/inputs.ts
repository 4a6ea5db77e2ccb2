import { digestOf, digestOfFile } from "../../base/digest.js";
import { packageVersion } from "../../base/package-files.js";
import type { Fields } from "../../base/yaml.js";
import type { Scenario } from "../input/scenario/scenario.js";
import { kindOfChoice } from "../run/install/autoscaler.js";
import type { Programs } from "../run/install/programs.js";
import type { Inputs } from "./plan.js";
import type { Variant } from "./variants.js";

/** What a variant's runs depend on, in words that are the same on every machine. */
export async function inputsOf(
  variant: Variant,
  scenario: Scenario,
  { autoscaler, kubernetesVersion }: Programs,
  spanSeconds: number,
): Promise<Inputs> {
  // Relative thresholds are judged afterwards, so they may change.
  const { description: _, ...document } = {
    ...(variant.document as Fields),
    thresholds: scenario.thresholds,
  } as Fields;
  const inputs: Inputs = {
    "this program's version": packageVersion(),
    "the span": String(spanSeconds),
    "the Kubernetes version": kubernetesVersion ?? "default",
  };
  for (const [key, value] of Object.entries(document)) inputs[`the scenario's ${key}`] = digestOf(value);
  for (const [name, path] of scenario.files) inputs[`the file ${name}`] = await digestOfFile(path);
  if (autoscaler) {
    // A release is the same on every processor. Two builds of one's own may share a version.
    const isChosen = variant.autoscaler !== undefined;
    const isRelease = isChosen
      ? kindOfChoice(variant.autoscaler ?? "") === "version"
      : scenario.autoscalerVersion !== undefined;
    inputs["the autoscaler"] = (isRelease && autoscaler.version) || (await digestOfFile(autoscaler.binary));
  }
  return inputs;
}
