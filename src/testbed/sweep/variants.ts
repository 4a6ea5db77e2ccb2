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
const variantName = "--variant";

const overlap = (a: string, b: string): boolean => a === b || a.startsWith(`${b}.`) || a.startsWith(`${b}[`);

/** Every combination of the file's `variants`, its `vary`, the autoscalers and the files of values. The combination of all first values is the first. */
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
  const { seeds = defaultSeeds, span = 0, vary = {}, variants: byName = {} } = sweep;
  const axes: [string, unknown[]][] = Object.entries(vary);
  const named = new Map(Object.entries(byName).map(([name, own]) => [name, Object.entries(own ?? {})]));
  const varied = [
    ...axes.map(([path]) => ({ path, where: "sweep.vary" })),
    ...[...named].flatMap(([name, own]) => own.map(([path]) => ({ path, where: `sweep.variants.${name}` }))),
  ];
  for (const { path, where } of varied) {
    const rival =
      overrides.find((override) => overlap(override.path, path))?.source ??
      (where !== "sweep.vary" && axes.some(([other]) => overlap(other, path)) ? "sweep.vary" : undefined) ??
      (overlap(path, "autoscaler.values") && valueFiles.length > 0 ? valuesOption : undefined) ??
      (path === "autoscaler.version" && autoscalers.length > 0 ? binaries : undefined);
    if (rival) throw new InputError(`${file}: ${where}: ${path} is also set by ${rival}; keep one.`);
    if (path === seedPath || /^(sweep|thresholds)\b/.test(path))
      throw new InputError(
        `${file}: ${where}: ${path} cannot vary; ${path === seedPath ? "list them in sweep.seeds" : "it is the same for all variants"}.`,
      );
  }
  const setter = valueFiles.length > 0 && overrides.find(({ path }) => overlap(path, "autoscaler.values"));
  if (setter)
    throw new InputError(`${valuesOption}: autoscaler.values is also set by ${setter.source}; keep one.`);
  // JavaScript would put such a key first, and so make it the baseline.
  const numbered = [...named.keys()].find((name) => /^\d+$/.test(name));
  if (numbered)
    throw new InputError(`${file}: sweep.variants: the name ${numbered} is a number; give it a letter.`);
  if (named.size > 0) axes.unshift([variantName, [...named.keys()]]);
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
    const { [variantName]: name, ...others } = Object.fromEntries(pairs);
    const own = named.get(name as string) ?? [];
    const settings = { ...Object.fromEntries(own), ...others };
    const changes = [
      ...own.map(([path, value]) => ({ path, value, source: `${file}: sweep.variants.${String(name)}` })),
      ...Object.entries(others)
        .filter(([path]) => path !== binaries && path !== valuesOption)
        .map(([path, value]) => ({ path, value, source: `${file}: sweep.vary.${path}` })),
    ];
    const first = values.byPath.get(settings[valuesOption] as string) ?? [];
    return {
      label: (labels[index] ?? "").replace(/^variant=/, ""),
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
