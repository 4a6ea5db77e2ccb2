import { dirname, relative } from "node:path";
import { readFlags } from "../../../autoscaler/flags.js";
import { sortFlags } from "../../../autoscaler/lab-flags.js";
import { lastKnownPatch } from "../../../autoscaler/releases.js";
import type { Progress } from "../../../base/progress.js";
import { check } from "../../../base/schema.js";
import { ignoredLabels } from "../values/apply-values.js";
import { readValues } from "../values/values-file.js";
import { withOverrides } from "./override.js";
import type { Override } from "./override.js";
import { argsOf, scenarioSchema } from "./schema.js";

export const valuesOption = "--values";

/** `path` is from the working directory. */
export const valuesOverride = (path: string, scenario: string): Override => ({
  path: "autoscaler.values",
  value: relative(dirname(scenario), path),
  source: valuesOption,
});

/**
 * The scenario without each setting that one of the files has. An import holds the flags of its day, which would
 * otherwise hide a change, or stand in for one that a file removes.
 */
export async function yieldingTo(
  paths: string[],
  document: unknown,
  file: string,
  warn: Progress,
): Promise<unknown> {
  if (paths.length === 0) return document;
  const files = await Promise.all(paths.map(readValues));
  const { autoscaler } = check(scenarioSchema.pick({ autoscaler: true }).loose(), document, file, {
    keepNulls: true,
  });
  const [own, theirs] = [
    readFlags(argsOf((autoscaler || {}).flags)),
    readFlags(files.flatMap(({ args }) => args)),
  ];
  const { kept } = sortFlags(theirs);
  const staying = own.names.filter((name) => !kept.has(name) && name !== ignoredLabels);
  if (staying.length > 0)
    warn(`warning: ${file}: these of its flags stay, as no file of values has them: ${staying.join(", ")}`);
  const flags = [
    ...staying.map((name) => [name, own.all(name)]),
    [ignoredLabels, own.all(ignoredLabels).filter((key) => !theirs.all(ignoredLabels).includes(key))],
  ];
  const changes = {
    flags: Object.fromEntries(flags) as unknown,
    ...(files.some(({ version = "" }) => lastKnownPatch(version)) && { version: null }),
    ...(files.some(({ priorities }) => priorities) && { priorities: null }),
  };
  return withOverrides(
    document,
    Object.entries(changes).map(([key, value]) => ({
      path: `autoscaler.${key}`,
      value,
      source: valuesOption,
    })),
  );
}
