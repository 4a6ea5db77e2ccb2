import { relative } from "node:path";
import { meaningOf, readFlags } from "../../../autoscaler/flags.js";
import type { Flags } from "../../../autoscaler/flags.js";
import { sortFlags } from "../../../autoscaler/lab-flags.js";
import { isSupported, releaseInTag } from "../../../autoscaler/releases.js";
import { check } from "../../../base/schema.js";
import { ignoredLabels } from "../values/apply-values.js";
import { layersIn, readValues } from "../values/values-file.js";
import type { ValuesFile } from "../values/values-file.js";
import type { Override } from "./override.js";
import { argsOf, directoryOf, scenarioSchema } from "./schema.js";

export const valuesOption = "--values";

/** The scenario's own settings, less each that one of the files has. */
function leftBy(files: ValuesFile[], own: Flags): Record<string, unknown> {
  const theirs = readFlags(files.flatMap(({ args }) => args));
  const { kept } = sortFlags(theirs);
  const flags = own.names.flatMap((name): [string, string[]][] =>
    name === ignoredLabels
      ? [[name, own.all(name).filter((key) => !theirs.all(name).includes(key))]]
      : kept.has(name)
        ? []
        : [[name, own.all(name)]],
  );
  return {
    flags: Object.fromEntries(flags),
    ...(files.some(({ version }) => isSupported(version)) && { version: null }),
    ...(files.some(({ priorities }) => priorities) && { priorities: null }),
  };
}

/** Returns each file's own release if they differ. Otherwise a lab takes the last patch of the minor version. */
function releasesToCompare(files: ValuesFile[]): string[] | undefined {
  const releases = files.map(({ tag }) => releaseInTag.exec(tag ?? "")?.[1] ?? "");
  return releases.every(isSupported) && new Set(releases).size > 1 ? releases : undefined;
}

function warningsOn(baseline: ValuesFile, own: Flags, file: string): string[] {
  const theirs = readFlags(baseline.args);
  const names = own.names.filter((name) => name !== ignoredLabels);
  const staying = names.filter((name) => !theirs.names.includes(name));
  const differing = names.filter(
    (name) => !staying.includes(name) && meaningOf(own.text(name)) !== meaningOf(theirs.text(name)),
  );
  return [
    staying.length > 0 &&
      `${file}: these of its flags stay, as ${baseline.file} lacks them: ${staying.join(", ")}`,
    differing.length > 0 &&
      `${baseline.file} differs from ${file} in ${differing.join(", ")}, so it is not the model that was imported`,
  ].filter((text) => text !== false);
}

/**
 * By path, the overrides that put each file of `--values` into the scenario. An import holds the flags of its day. They
 * give way to the file's, and to the first file's, so that a flag which a later one drops is back at its default.
 */
export async function valuesOverrides(
  paths: string[],
  document: unknown,
  file: string,
): Promise<{ byPath: Map<string, Override[]>; warnings: string[] }> {
  const files = await Promise.all(paths.map((path) => readValues(path)));
  const [baseline] = files;
  if (!baseline) return { byPath: new Map(), warnings: [] };
  const written = check(scenarioSchema.pick({ autoscaler: true, directory: true }).loose(), document, file, {
    keepNulls: true,
  });
  const own = readFlags(argsOf((written.autoscaler || {}).flags));
  const releases = releasesToCompare(files);
  const overridesOf = (values: ValuesFile, index: number): Override[] =>
    Object.entries({
      ...leftBy([baseline, values], own),
      ...(releases && { version: releases[index] }),
      values: layersIn(values.file)
        .map((path) => relative(directoryOf(written, file), path))
        .join(","),
    }).map(([key, value]) => ({ path: `autoscaler.${key}`, value, source: valuesOption }));
  return {
    byPath: new Map(files.map((values, index) => [values.file, overridesOf(values, index)])),
    warnings: warningsOn(baseline, own, file),
  };
}
