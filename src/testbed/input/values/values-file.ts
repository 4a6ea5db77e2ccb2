import { findChartValues, otherKeysOf } from "../../../autoscaler/chart-values.js";
import { launchOfValues, mergeValues } from "../../../autoscaler/clues.js";
import type { Launch } from "../../../autoscaler/clues.js";
import { readFlags } from "../../../autoscaler/flags.js";
import { InputError } from "../../../base/errors.js";
import { sortedEntries } from "../../../base/order.js";
import { readSource } from "../../../base/read-source.js";
import { isFields, parseDocuments } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";

export interface ValuesFile extends Launch {
  file: string;
  /** As written. `version` has only its minor version. */
  tag: string | undefined;
  isStopped: boolean;
  /** The limits of the autoscaler's pod, as written. */
  podLimits: Record<"cpu" | "memory", string | undefined>;
  /** Its key in a parent chart's values. */
  parentKey: string | undefined;
  /** By name, what chooses the program, its cloud or its groups, in a form that only tells whether it has changed. */
  fixtures: Record<string, string>;
}

const shapes: [key: string, isRight: (value: unknown) => boolean, fix: string][] = [
  ["extraArgs", (value) => typeof value === "object", "write a map of flags"],
  ["customArgs", Array.isArray, "write a list of flags"],
  ["autoscalingGroups", Array.isArray, "write a list of {name, minSize, maxSize}"],
];

/** What Helm would render in another way than we do must not pass for no change. */
function checkShape(values: Fields, file: string): void {
  for (const [key, isRight, fix] of shapes)
    if (!isRight(values[key] ?? [])) throw new InputError(`${file}: ${key}: ${fix}.`);
  for (const [key, value] of Object.entries(values.extraArgs ?? {}))
    if (typeof value === "object" && value !== null)
      throw new InputError(
        `${file}: extraArgs.${key}: write one value, and check its indentation and quotes.`,
      );
}

const at = (value: unknown, path: string): unknown =>
  path.split(".").reduce((found, key) => (isFields(found) ? found[key] : undefined), value);

const textOf = (value: unknown): string =>
  JSON.stringify(value, (_, part: unknown) =>
    isFields(part) ? sortedEntries(new Map(Object.entries(part))) : part,
  );

function fixturesOf(documents: Fields[], parts: Fields[], { args }: Launch): ValuesFile["fixtures"] {
  const found = (list: unknown[], ...paths: string[]): unknown[] =>
    list.flatMap((each) => paths.map((path) => at(each, path) ?? [])).flat();
  // Flux's and Argo's. The chart has the default of image.tag.
  const charts = found(documents, "spec.chart.spec", "spec.source", "spec.sources");
  const all = {
    ...Object.fromEntries(parts.flatMap((part) => otherKeysOf(part).map((key) => [key, [part[key]]]))),
    autoDiscovery: [...found(parts, "autoDiscovery"), ...readFlags(args).all("node-group-auto-discovery")],
    "image.repository": found(parts, "image.repository", "image.digest"),
    "the chart's version": found(charts, "version", "targetRevision"),
  };
  return Object.fromEntries(
    Object.entries(all).flatMap(([name, values]) => (values.length > 0 ? [[name, textOf(values)]] : [])),
  );
}

/** The autoscaler chart's values, also under a parent chart or in a release's manifest. */
export async function readValues(file: string): Promise<ValuesFile> {
  const documents = parseDocuments(await readSource(file)).filter(isFields);
  const parts = documents.flatMap((document) => findChartValues(document));
  for (const part of parts) checkShape(part, file);
  const launch = mergeValues(parts.map((part) => ({ ...launchOfValues(part, file), source: file })));
  if (!launch)
    throw new InputError(
      `${file}: holds no values of the autoscaler's chart, such as extraArgs or autoDiscovery, or has enabled: false. Pass the file that does; for the defaults, it needs only extraArgs: {}.`,
    );
  const tags = parts.flatMap(({ image }) =>
    isFields(image) && image.tag ? [image.tag as string | number] : [],
  );
  const isStopped = parts.some(({ replicaCount }) => replicaCount === 0 || replicaCount === "0");
  const parentKey = documents.flatMap((each) => Object.keys(each).filter((key) => each[key] === parts[0]))[0];
  const limitOf = (resource: string): string | undefined =>
    parts
      .map((part) => at(part, `resources.limits.${resource}`) as string | number | undefined)
      .find(Boolean)
      ?.toString();
  return {
    ...launch,
    parentKey,
    file,
    tag: tags[0]?.toString(),
    isStopped,
    podLimits: { cpu: limitOf("cpu"), memory: limitOf("memory") },
    fixtures: fixturesOf(documents, parts, launch),
  };
}
