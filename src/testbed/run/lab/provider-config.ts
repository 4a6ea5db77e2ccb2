import { InputError } from "../../../base/errors.js";
import { packageFile } from "../../../base/package-files.js";
import type { Progress } from "../../../base/progress.js";
import { readSource } from "../../../base/read-source.js";
import { fitIntoConfigMaps, templatesText, toYaml } from "../../../cloud/config/config-map-form.js";
import { buildConfig } from "../../../cloud/config/config.js";
import { readFiles } from "../../../cloud/config/documents.js";
import type { Input } from "../../../cloud/config/documents.js";
import { defaultConfigMap } from "../../../cloud/config/keys.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import type { KubeClient } from "../../../kube/client.js";
import { applyConfigMap } from "../../../kube/config-maps.js";

export async function exampleInput(): Promise<Input> {
  return readFiles([await readSource(packageFile("examples/groups.yaml"))], defaultConfigMap);
}

/** Fails before anything is started if a provider would refuse `input`, and returns it as the lab will hold it. */
export function checkForLab(input: Input, progress: Progress): Input {
  const { settings, templates } = input;
  if (settings.readNodesFrom === "cluster") {
    throw new InputError(
      `${settings.source}: readNodesFrom: a lab has no real nodes to copy; use configmap and add Node templates.`,
    );
  }
  const config = buildConfig(settings, templates, defaultMaxNodes);
  for (const warning of config.warnings) progress(`warning: ${warning}`);
  return fitIntoConfigMaps(input, config);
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
