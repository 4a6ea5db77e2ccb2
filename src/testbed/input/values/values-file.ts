import { findChartValues } from "../../../autoscaler/chart-values.js";
import { launchOfValues, mergeValues } from "../../../autoscaler/clues.js";
import type { Launch } from "../../../autoscaler/clues.js";
import { InputError } from "../../../base/errors.js";
import { readSource } from "../../../base/read-source.js";
import { isFields, parseDocuments } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";

export interface ValuesFile extends Launch {
  file: string;
  /** As written. `version` has only its minor version. */
  tag: string | undefined;
  isStopped: boolean;
  /** Its `autoDiscovery`, as text. */
  discovery: string[];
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

/** The autoscaler chart's values, also under a parent chart or in a release's manifest. */
export async function readValues(file: string): Promise<ValuesFile> {
  const parts = parseDocuments(await readSource(file))
    .filter(isFields)
    .flatMap((document) => findChartValues(document));
  for (const part of parts) checkShape(part, file);
  const launch = mergeValues(parts.map((part) => ({ ...launchOfValues(part, file), source: file })));
  if (!launch)
    throw new InputError(
      `${file}: holds no values of the autoscaler's chart, such as extraArgs or autoDiscovery, or turns it off. For its defaults, write extraArgs: {}.`,
    );
  const tags = parts.flatMap(({ image }) =>
    isFields(image) && image.tag ? [image.tag as string | number] : [],
  );
  const isStopped = parts.some(({ replicaCount }) => replicaCount === 0 || replicaCount === "0");
  const discovery = parts.flatMap(({ autoDiscovery }) =>
    Object.entries(isFields(autoDiscovery) ? autoDiscovery : {}).map((entry) => JSON.stringify(entry)),
  );
  return { ...launch, discovery: discovery.sort(), file, tag: tags[0]?.toString(), isStopped };
}
