import { InputError } from "../../base/errors.js";
import { check } from "../../base/schema.js";
import type { Fields } from "../../base/yaml.js";
import { seedPath, withOverrides } from "../input/scenario/override.js";
import type { Override } from "../input/scenario/override.js";
import { scenarioSchema } from "../input/scenario/schema.js";
import { valuesOption } from "../input/scenario/values-option.js";
import { labelsOf } from "./labels.js";
import { firstSeeds } from "./plan.js";
import type { Plan } from "./plan.js";

export interface Variant {
  label: string;
  settings: Fields;
  /** The scenario with these settings, and without its sweep. */
  document: unknown;
  autoscaler: string | undefined;
}

export interface Grid {
  /** All the seeds that the sweep may come to. */
  seeds: number[];
  growth: Plan["growth"];
  /** False if the user gave no seeds, and a gate may choose its own. */
  hasOwnSeeds: boolean;
  spanSeconds: number;
  variants: Variant[];
}

const defaultSeeds = 5;
const mostVariants = 100;
const mostRuns = 2000;
const binaries = "--autoscaler";

const overlap = (a: string, b: string): boolean => a === b || a.startsWith(`${b}.`) || a.startsWith(`${b}[`);

/** Every combination of the file's `vary` and of the autoscalers and files of values. The combination of all first values is the first. */
export function gridOf(
  written: unknown,
  file: string,
  overrides: Override[],
  autoscalers: string[] = [],
  values: { paths: string[]; byPath: Map<string, Override[]> } = { paths: [], byPath: new Map() },
): Grid {
  const valueFiles = values.paths;
  const document = withOverrides(written, overrides);
  const sweep = check(scenarioSchema, document, file, { keepNulls: true }).sweep ?? {};
  const { seeds = defaultSeeds, span = 0, vary = {} } = sweep;
  const axes: [string, unknown[]][] = Object.entries(vary);
  for (const [path] of axes) {
    const rival =
      overrides.find((override) => overlap(override.path, path))?.source ??
      (overlap(path, "autoscaler.values") && valueFiles.length > 0 ? valuesOption : undefined) ??
      (path === "autoscaler.version" && autoscalers.length > 0 ? binaries : undefined);
    if (rival) throw new InputError(`${file}: sweep.vary: ${path} is also set by ${rival}; keep one.`);
    if (path === seedPath || /^(sweep|thresholds)\b/.test(path))
      throw new InputError(
        `${file}: sweep.vary: ${path} cannot vary; ${path === seedPath ? "list them in sweep.seeds" : "it is the same for all variants"}.`,
      );
  }
  const setter = valueFiles.length > 0 && overrides.find(({ path }) => overlap(path, "autoscaler.values"));
  if (setter)
    throw new InputError(`${valuesOption}: autoscaler.values is also set by ${setter.source}; keep one.`);
  if (valueFiles.length > 0) axes.push([valuesOption, valueFiles]);
  if (autoscalers.length > 1) axes.push([binaries, autoscalers]);

  const growth = typeof seeds === "object" && "max" in seeds ? seeds : undefined;
  const list = Array.isArray(seeds) ? seeds : firstSeeds(typeof seeds === "number" ? seeds : seeds.max);
  const count = axes.reduce((product, [, own]) => product * own.length, 1);
  if (count > mostVariants || count * list.length > mostRuns)
    throw new InputError(
      `${file}: sweep: ${count} variants by ${list.length} seeds is past the limits of ${mostVariants} variants and ${mostRuns} runs; vary less.`,
    );

  const combinations = axes.reduce<[string, unknown][][]>(
    (earlier, [path, own]) =>
      earlier.flatMap((pairs) => own.map((value): [string, unknown][] => [...pairs, [path, value]])),
    [[]],
  );
  const labels = labelsOf(combinations.map((pairs) => Object.fromEntries(pairs)));
  const variants = combinations.map((pairs, index): Variant => {
    const settings = Object.fromEntries(pairs);
    const changes = pairs
      .filter(([path]) => path !== binaries && path !== valuesOption)
      .map(([path, value]) => ({ path, value, source: `${file}: sweep.vary.${path}` }));
    const first = values.byPath.get(settings[valuesOption] as string) ?? [];
    return {
      label: labels[index] ?? "",
      settings,
      document: withOverrides(written, [
        ...first,
        ...overrides,
        ...changes,
        { path: "sweep", value: null, source: file },
      ]),
      autoscaler: (settings[binaries] as string | undefined) ?? autoscalers[0],
    };
  });
  return { seeds: list, growth, hasOwnSeeds: sweep.seeds !== undefined, spanSeconds: span / 1000, variants };
}

export const withSeed = ({ document }: Variant, seed: number): unknown =>
  withOverrides(document, [{ path: seedPath, value: seed, source: "sweep.seeds" }]);
