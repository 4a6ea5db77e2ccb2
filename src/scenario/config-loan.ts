import type { Input } from "../config/documents.js";
import type { StringMap } from "../config/node.js";
import { mergePatch } from "../kube/client.js";
import type { KubeClient } from "../kube/client.js";
import { configMapPath, getConfigMap } from "../kube/config-maps.js";
import type { ProviderLocation } from "../kube/deployments.js";
import { retrying } from "../kube/retry.js";
import { templatesText, toYaml } from "../config/config-map-form.js";
import { waitForConfig } from "./target.js";

export interface ConfigLoan {
  write(input: Input): Promise<void>;
  giveBack(): Promise<void>;
}

/** Lets a run change an installed provider's ConfigMaps, and puts them back as they were. */
export function borrowConfig(
  client: KubeClient,
  { namespace, owner, configMap }: ProviderLocation,
  installed: Input,
): ConfigLoan {
  const originals = new Map<string, { data: Record<string, unknown>; managedFields: unknown }>();
  const patch = (name: string, body: object): Promise<string> =>
    retrying(() =>
      client.text("PATCH", configMapPath({ namespace, name }), { body, contentType: mergePatch }),
    );

  async function change(name: string, data: StringMap): Promise<void> {
    const before = await retrying(() => getConfigMap(client, { namespace, name }));
    const earlier = originals.get(name);
    const replaced = Object.fromEntries(Object.keys(data).map((key) => [key, before?.data?.[key] ?? null]));
    const { managedFields } = earlier ?? ((before?.metadata ?? {}) as { managedFields?: unknown });
    originals.set(name, { data: { ...replaced, ...earlier?.data }, managedFields });
    await patch(name, { data });
  }

  return {
    async write(input) {
      const { configMap: name, key } = input.settings.templates;
      const hasOwnTemplates =
        input.templates !== installed.templates && input.settings.readNodesFrom === "configmap";
      if (hasOwnTemplates) await change(name, { [key]: templatesText(input) });
      await change(configMap, { config: toYaml(input.config.value) });
      await waitForConfig(client, namespace, owner, input);
    },
    async giveBack() {
      for (const [name, { data, managedFields }] of originals) {
        await patch(name, { data });
        // Otherwise the fields would stay ours, and Helm's next change to them would be a conflict.
        await patch(name, { metadata: { managedFields } });
      }
      if (originals.size > 0) await waitForConfig(client, namespace, owner, installed);
    },
  };
}
