import { figureNames } from "../judge/figures/figures.js";
import type { Scenario } from "../input/scenario/scenario.js";
import { valuesOption } from "../input/scenario/values-option.js";
import { changesBetween } from "../input/values/changes.js";
import type { Configured } from "../input/values/changes.js";
import type { Plan } from "./plan.js";
import type { SweepResult, SweepThreshold, SweepVariant } from "./sweep-result.js";
import type { Variant } from "./variants.js";

const isValuesKey = (key: string): boolean => key === valuesOption || key === "autoscaler.values";

function configuredBy({
  autoscalerFlags = [],
  autoscalerVersion,
  priorities,
  values,
}: Scenario): Configured | undefined {
  return values && { flags: autoscalerFlags, version: autoscalerVersion, priorities, values };
}

/** Undefined unless files of values are compared. */
export function compareValues(
  variants: Variant[],
  scenarios: Scenario[],
  warnings: string[],
): Plan["values"] {
  const [base, ...others] = scenarios.map(configuredBy);
  if (!base || others.length === 0 || !Object.keys(variants[0]?.settings ?? {}).some(isValuesKey))
    return undefined;
  const isPinned = variants[0]?.autoscaler !== undefined;
  return {
    changes: others.flatMap((other, index) =>
      (other ? changesBetween(base, other, isPinned) : []).map((change) => ({
        variant: index + 1,
        ...change,
      })),
    ),
    warnings: [...new Set([...warnings, ...scenarios.flatMap((each) => each.warnings)])],
  };
}

/** Nothing differs that a lab could show. */
export const needsNoLab = ({
  values,
  variants,
}: Pick<Plan, "values"> & { variants: Pick<Variant, "settings">[] }): boolean =>
  values !== undefined &&
  values.changes.every(({ untried }) => untried) &&
  variants.every(({ settings }) => Object.keys(settings).every(isValuesKey));

const named = (title: string): Pick<SweepThreshold, "title" | "label"> => ({ title, label: title });

/** A change that was not tried must not pass. */
export const untriedVerdicts = ({ values }: Pick<Plan, "values">): SweepThreshold[] =>
  (values?.changes ?? [])
    .filter(({ untried }) => untried)
    .map(({ variant, setting, untried }) => ({
      variant,
      ...named(`the change in ${setting} is tried`),
      verdict: "inconclusive",
      met: false,
      trusted: true,
      detail: `it is not, as ${untried}`,
    }));

/** Thresholds that hold only for the baseline must not pass a change. */
export function unjudgedVerdicts(
  { values }: Pick<Plan, "values">,
  others: SweepThreshold[],
): SweepThreshold[] {
  if (!values || others.length === 0 || others.some(({ variant }) => variant > 0)) return [];
  const detail = "none does; add one, such as cost: {max: +5%}";
  return [
    {
      variant: 1,
      ...named("a threshold judges the change"),
      verdict: "inconclusive",
      met: false,
      trusted: true,
      detail,
    },
  ];
}

/** The result of a sweep that `needsNoLab`. */
export function withoutRuns(plan: Plan): SweepResult {
  const open = untriedVerdicts(plan);
  const same = plan.variants.flatMap((_, variant): SweepThreshold[] =>
    variant === 0 || open.some((each) => each.variant === variant)
      ? []
      : [
          {
            variant,
            ...named("the settings are the baseline's"),
            verdict: "met",
            met: true,
            trusted: true,
            detail: "none differs",
          },
        ],
  );
  const each = <Value>(value: Value): Record<string, Value> =>
    Object.fromEntries(figureNames.map((name) => [name, value]));
  return {
    version: 1,
    name: plan.name,
    outcome: open.length > 0 ? "inconclusive" : "passed",
    strict: plan.strict,
    seeds: [],
    looks: 1,
    spanSeconds: null,
    notes: [],
    values: plan.values,
    plotted: "waitPerNewPod",
    variants: plan.variants.map(({ label, settings }) => ({
      label,
      settings,
      unbeaten: false,
      figures: each(null) as SweepVariant["figures"],
      unmeasured: each("no lab was started"),
    })),
    choice: null,
    thresholds: [...open, ...same],
    runs: [],
  };
}
