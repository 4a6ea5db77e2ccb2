import { z } from "zod";
import { figureNames } from "../judge/figures/figures.js";

const text = z.string();
const number = z.number();

/** plan.json: all that is needed to tell a sweep's runs apart and to sum them up, without its scenario. */
export const planSchema = z.object({
  version: z.literal(
    1,
    "not a format that this release reads; use the release that wrote it, or a newer one",
  ),
  name: text,
  /** Empty if nothing differs that a lab could show. */
  seeds: z.array(z.int()).max(1000),
  /** Set if seeds are added until every threshold is decided. `seeds` then has those so far. */
  growth: z
    .object({
      min: z.int().min(2),
      max: z.int().max(1000),
      /** Fewer seeds than this can miss a threshold, but not meet one. It is `min` if the user gave the numbers. */
      metFrom: z.int().optional(),
    })
    .optional(),
  strict: z.boolean().default(false),
  /** The first is the baseline. */
  variants: z
    .array(
      z.object({
        label: text,
        settings: z.record(text, z.unknown()),
        /** A digest of each thing that its runs depend on. */
        inputs: z.record(text, text),
      }),
    )
    .min(1)
    .max(100),
  /** Each run is held until it has measured this many simulated seconds. */
  spanSeconds: number,
  /** Set if the variants have different files of the autoscaler chart's values. */
  values: z
    .object({
      /** How each variant differs from the baseline. */
      changes: z.array(
        z.object({ variant: z.int(), setting: text, from: text, to: text, untried: text.optional() }),
      ),
      /** The scenario's warnings, which the reader of a pull request would not see otherwise. */
      warnings: z.array(text),
    })
    .optional(),
  thresholds: z.array(
    z.object({
      scope: text.optional(),
      figure: z.enum(figureNames),
      side: z.enum(["min", "max"]),
      amount: number,
      isShare: z.boolean(),
    }),
  ),
});
export type Plan = z.output<typeof planSchema>;
export type Inputs = Plan["variants"][number]["inputs"];

export interface PlannedRun {
  /** This is also the name of the run's directory. */
  id: string;
  variant: number;
  seed: number;
}

const idOf = (variant: number, seed: number): string => `variant-${variant + 1}-seed-${seed}`;

/** By the id of each variant's run, that of the baseline's run with the same seed. */
export const baselinesOf = (plan: Plan): Map<string, string> =>
  new Map(runsOf(plan).flatMap(({ id, variant, seed }) => (variant > 0 ? [[id, idOf(0, seed)]] : [])));

/** Runs go seed by seed, with another variant first each time, so that a machine which slows down favours none. */
export function runsOf({ seeds, variants }: Pick<Plan, "seeds" | "variants">): PlannedRun[] {
  return seeds.flatMap((seed, round) =>
    variants.map((_, place) => {
      const variant = (place + round) % variants.length;
      return { id: idOf(variant, seed), variant, seed };
    }),
  );
}

export const firstSeeds = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

/** The plan with the first `count` of its growing seeds. */
export const grownTo = (plan: Plan, count: number): Plan => ({ ...plan, seeds: firstSeeds(count) });

/**
 * How often the sweep may have looked at an interval that could end it this way. Before `metFrom` only a miss ends it,
 * so those looks do not widen the interval that a pass rests on.
 */
export function looksOf({ seeds, growth }: Pick<Plan, "seeds" | "growth">): number {
  if (!growth) return 1;
  const { min, max, metFrom = min } = growth;
  return seeds.length < metFrom ? metFrom - min : max - metFrom + 1;
}

export interface Shard {
  /** From 1 to `count`, or from 0 as an Indexed Job counts: 0 is the same share as `count`. */
  index: number;
  count: number;
}

/** A seed's runs are compared with each other, so they stay on one machine where there are seeds enough. */
export function shareOf(plan: Pick<Plan, "seeds" | "variants">, { index, count }: Shard): PlannedRun[] {
  const together = plan.seeds.length >= count ? plan.variants.length : 1;
  return runsOf(plan).filter((_, place) => (Math.floor(place / together) + 1) % count === index % count);
}

/** The names of the inputs that differ. */
export const changedInputs = (a: Inputs, b: Inputs): string[] =>
  Object.keys({ ...a, ...b }).filter((name) => a[name] !== b[name]);
