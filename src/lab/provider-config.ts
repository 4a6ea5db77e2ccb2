import { stringify } from "yaml";
import { buildConfig } from "../config/config.js";
import { readFiles } from "../config/documents.js";
import type { Input } from "../config/documents.js";
import { defaultConfigMap } from "../config/keys.js";
import { defaultMaxNodes } from "../config/limits.js";
import { InputError } from "../errors.js";
import type { KubeClient } from "../kube/client.js";
import { applyConfigMap } from "../kube/config-maps.js";
import { packageFile } from "../package-files.js";
import { readSource } from "../read-source.js";

// Kubernetes reads YAML 1.1, where `no` and `on` need quotes.
export const toYaml = (value: unknown): string =>
  stringify(value, { version: "1.1", aliasDuplicateObjects: false });

/** A List, as the built-in provider refuses a lone Node and may be tried in the same lab. */
export const templatesText = ({ templates }: Input): string =>
  toYaml({ apiVersion: "v1", kind: "List", items: templates.map(({ value }) => value) });

export async function exampleInput(): Promise<Input> {
  return readFiles([await readSource(packageFile("examples/groups.yaml"))], defaultConfigMap);
}

/** Fails before anything is started if a provider would refuse `input`. */
export function checkForLab({ settings, templates }: Input): string[] {
  if (settings.readNodesFrom === "cluster") {
    throw new InputError(
      `${settings.source}: readNodesFrom: a lab has no real nodes to copy; use configmap and add Node templates.`,
    );
  }
  return buildConfig(settings, templates, defaultMaxNodes).warnings;
}

export async function writeProviderConfig(
  client: KubeClient,
  namespace: string,
  input: Input,
): Promise<void> {
  const { config, settings } = input;
  const name = defaultConfigMap;
  const { configMap, key } = settings.templates;
  const configData = { config: toYaml(config.value) };
  const templateData = { [key]: templatesText(input) };
  if (configMap !== name) await applyConfigMap(client, { namespace, name: configMap }, templateData);
  await applyConfigMap(
    client,
    { namespace, name },
    configMap === name ? { ...configData, ...templateData } : configData,
  );
}
