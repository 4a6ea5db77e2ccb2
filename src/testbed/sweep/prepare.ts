import { checkAutoscalerFlags } from "../../autoscaler/help.js";
import { InputError } from "../../base/errors.js";
import type { Progress } from "../../base/progress.js";
import { overridesOf } from "../input/scenario/override.js";
import type { OverrideOptions } from "../input/scenario/override.js";
import { readScenarioDocument, resolveScenario } from "../input/scenario/scenario.js";
import type { Scenario } from "../input/scenario/scenario.js";
import { allSteps } from "../input/scenario/step.js";
import { secondsOf } from "../input/scenario/steps/parallel.js";
import { valuesOverrides } from "../input/scenario/values-option.js";
import { hasNeed } from "../judge/figures/figures.js";
import { seedsForEvidence } from "../judge/gate/estimate.js";
import type { Programs } from "../run/install/programs.js";
import { measuresLoops } from "../run/loops/every-loop.js";
import { checkProfiling } from "../run/profiler.js";
import { labInput, programsFor } from "../run/target/lab-target.js";
import { inputsOf } from "./inputs.js";
import { changedInputs, firstSeeds } from "./plan.js";
import type { Inputs, Plan, PlannedRun, Shard } from "./plan.js";
import { fixedSecondsOf, heldTo } from "./span.js";
import { compareValues, withoutNeedlessRuns } from "./values-gate.js";
import { checkReleases } from "./values-releases.js";
import { gridOf, withSeed } from "./variants.js";
import type { Variant } from "./variants.js";

export interface PrepareOptions extends Omit<OverrideOptions, "seed"> {
  /** Paths or versions. More than one are compared, and the first is the baseline. */
  autoscaler?: string[];
  /** Each is a variant, and goes over the scenario: the autoscaler's values, release or manifests, or `A,B` to layer files. */
  values?: string[];
  kubernetesVersion?: string;
  shard?: Shard;
  out?: string;
  /** Unless this is false, whatever is inconclusive fails the gate. */
  strict?: boolean;
  progress: Progress;
  signal?: AbortSignal;
}

export interface Prepared {
  /** The plan has every seed that the sweep may come to. */
  plan: Plan;
  hasWaits: boolean;
  /** Whether any figure of the autoscaler's loops is asked for, or autoscalers are compared. Every loop then runs. */
  measuresLoops: boolean;
  expectedSeconds: (variant: number) => number;
  /** Reads the run's files again, and refuses if they have changed. */
  load(run: PlannedRun): Promise<{ scenario: Scenario; autoscaler: string | undefined; inputs: Inputs }>;
}

const labSeconds = 15;
/** The skipping clock goes about this many times as fast as real time, with a few dozen nodes. */
const usualRate = 40;

async function naming<Value>(variant: Variant, check: () => Promise<Value>): Promise<Value> {
  try {
    return await check();
  } catch (cause) {
    if (!(cause instanceof InputError) || Object.keys(variant.settings).length === 0) throw cause;
    throw new InputError(`in the variant ${variant.label}: ${cause.message}`, { cause });
  }
}

/** Checks a variant with every file that it names, and starts nothing. */
export const loadVariant = (
  variant: Variant,
  seed: number,
  file: string,
  warn: Progress,
): Promise<Scenario> =>
  naming(variant, async () => {
    const scenario = await resolveScenario(withSeed(variant, seed), file);
    for (const warning of scenario.warnings) warn(`warning: ${warning}`);
    await labInput(scenario, warn);
    return scenario;
  });

/** Says each thing once, however many variants it is true of. */
export function once(progress: Progress): Progress {
  const said = new Set<string>();
  return (text) => {
    if (!said.has(text)) progress(text);
    said.add(text);
  };
}

/** Only the baseline is meant to be like the real cluster. */
const asVariant = (scenario: Scenario, index: number): Scenario =>
  index === 0
    ? scenario
    : {
        ...scenario,
        thresholds: scenario.thresholds.filter(({ figure }) => !hasNeed(figure, "real-cluster")),
      };

/** A clear miss ends a gate early, but one shard cannot see that. */
const gateSeeds = (shard: Shard | undefined): Pick<Plan, "seeds" | "growth"> => ({
  seeds: firstSeeds(seedsForEvidence),
  growth: shard ? undefined : { min: 3, max: seedsForEvidence, metFrom: seedsForEvidence },
});

/** Makes the plan, and refuses whatever can be refused before the first lab starts. */
export async function prepare(file: string, options: PrepareOptions): Promise<Prepared> {
  const progress = once(options.progress);
  const { values = [], strict = true } = options;
  const document = await readScenarioDocument(file);
  const { byPath, warnings } = await valuesOverrides(values, document, file);
  for (const warning of warnings) progress(`warning: ${warning}`);
  const grid = gridOf(document, file, overridesOf(options), options.autoscaler, { paths: values, byPath });
  const { variants } = grid;
  const load = async (index: number, seed = grid.seeds[0] ?? 1): Promise<Scenario> =>
    asVariant(await loadVariant(variants[index] as Variant, seed, file, progress), index);

  const facts: { scenario: Scenario; warmUp: number; fixed: number; hasWaits: boolean }[] = [];
  for (const index of variants.keys()) {
    const scenario = await load(index);
    if (options.profile) checkProfiling(scenario, options);
    const fixed = fixedSecondsOf(scenario);
    const hasWaits = allSteps(scenario.steps).some(({ type }) => type === "wait");
    // The steps are not kept, as they may hold a whole trace.
    facts.push({
      scenario: { ...scenario, steps: [] },
      warmUp: secondsOf(scenario.steps) - fixed,
      fixed,
      hasWaits,
    });
  }
  const spanSeconds = Math.max(grid.spanSeconds, ...facts.map(({ fixed }) => fixed));
  const scenarios = facts.map(({ scenario }) => scenario);
  const { name, relativeThresholds: thresholds } = scenarios[0] as Scenario;
  const isGate = thresholds.length > 0 && variants.length > 1;
  const { seeds, growth } = isGate && !grid.hasOwnSeeds ? gateSeeds(options.shard) : grid;
  const compared = compareValues(variants, scenarios, warnings);
  const plan = withoutNeedlessRuns({
    version: 1,
    name,
    seeds,
    growth,
    strict,
    variants: variants.map(({ label, settings }) => ({ label, settings, inputs: {} })),
    spanSeconds,
    values: compared && (await checkReleases(compared, variants, scenarios, { ...options, progress })),
    thresholds,
  });
  const hasRuns = plan.seeds.length > 0;
  const isJudged = thresholds.length > 0 || scenarios.slice(1).some((each) => each.thresholds.length > 0);
  if (strict && hasRuns && values.length > 1 && !isJudged)
    throw new InputError(
      `--values: no threshold of ${file} judges the change, so any would pass. Add one, as in --set thresholds.cost.max=+5%, or pass --no-strict only to compare.`,
    );

  const programs: Programs[] = [];
  const at = (index: number): Variant & (typeof facts)[number] =>
    ({ ...variants[index], ...facts[index] }) as Variant & (typeof facts)[number];
  const inputsNow = async (index: number): Promise<Inputs> => ({
    ...(await inputsOf(at(index), at(index).scenario, programs[index] as Programs, spanSeconds)),
    // Profiling takes CPU time, so such runs are never paired with others.
    ...(options.profile && { "--profile": "on" }),
  });
  for (const [index, planned] of hasRuns ? plan.variants.entries() : []) {
    const { scenario, autoscaler } = at(index);
    const own = await programsFor(scenario, { ...options, progress, autoscaler });
    const { binary } = own.autoscaler ?? {};
    if (binary) await naming(at(index), () => checkAutoscalerFlags(binary, scenario.autoscalerFlags ?? []));
    else if (autoscaler)
      throw new InputError(`--autoscaler: ${file} runs without one; remove "autoscaler: false".`);
    programs.push(own);
    planned.inputs = await inputsNow(index);
  }
  if (plan.thresholds.length > 0 && Math.min(seeds.length, variants.length) === 1)
    progress(
      "warning: a relative threshold needs two seeds and two variants, and will fail the gate as inconclusive",
    );
  if (plan.growth && thresholds.length === 0)
    progress(
      `warning: only a relative threshold adds seeds, and there is none, so there will be ${plan.growth.min}`,
    );
  const isOfLoops =
    scenarios.some(measuresLoops) ||
    (options.autoscaler ?? []).length > 1 ||
    new Set(programs.flatMap((own) => own.autoscaler?.binary ?? [])).size > 1;
  return {
    plan,
    measuresLoops: isOfLoops,
    hasWaits: facts.some(({ hasWaits }) => hasWaits),
    expectedSeconds: (index) => {
      const {
        warmUp,
        scenario: { speed },
      } = at(index);
      return (
        labSeconds +
        (warmUp + spanSeconds) / Math.min(usualRate, typeof speed === "number" ? speed : Infinity)
      );
    },
    async load({ variant, seed }) {
      const inputs = await inputsNow(variant);
      const changed = changedInputs(inputs, plan.variants[variant]?.inputs ?? {});
      if (changed.length > 0)
        throw new InputError(
          `${file}: ${changed.join(", ")} changed while the sweep ran. Undo that and run the same command, or start again with --restart.`,
        );
      return {
        scenario: { ...heldTo(await load(variant, seed), spanSeconds), everyLoop: isOfLoops },
        autoscaler: at(variant).autoscaler,
        inputs,
      };
    },
  };
}
