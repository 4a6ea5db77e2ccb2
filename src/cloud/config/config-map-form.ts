import { stringify } from "yaml";
import { InputError } from "../../base/errors.js";
import type { Config } from "./config.js";
import type { Input } from "./documents.js";
import { limits } from "./limits.js";

// Kubernetes reads YAML 1.1, where `no` and `on` need quotes.
export const toYaml = (value: unknown): string =>
  stringify(value, { version: "1.1", aliasDuplicateObjects: false });

/** A List, as the built-in provider refuses a lone Node and may be tried in the same lab. */
export const templatesText = ({ templates }: Input): string =>
  toYaml({ apiVersion: "v1", kind: "List", items: templates.map(({ value }) => value) });

/** The input as ConfigMaps can hold it: whole if it fits, or else with only the templates that shape a group. */
export function fitIntoConfigMaps(input: Input, { usedDocuments }: Config): Input {
  const configBytes = Buffer.byteLength(toYaml(input.config.value));
  let bytes = 0;
  for (const templates of [input.templates, usedDocuments]) {
    const candidate = { ...input, templates };
    // JSON is far quicker to write, and settles it for a large dump.
    bytes = JSON.stringify(templates.map(({ value }) => value)).length;
    if (bytes < 2 * limits.configMapBytes) bytes = configBytes + Buffer.byteLength(templatesText(candidate));
    if (bytes <= limits.configMapBytes) return templates === input.templates ? input : candidate;
  }
  throw new InputError(
    `${input.config.source}: the config and its groups' templates take ${(bytes / 2 ** 20).toFixed(2)} MiB, past the 1 MiB of a ConfigMap, so only \`serve -f\` can read them. For labs, scenarios and the chart, drop status.images, annotations or groups.`,
  );
}
