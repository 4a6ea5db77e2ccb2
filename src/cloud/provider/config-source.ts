import { stat } from "node:fs/promises";
import { InputError } from "../../base/errors.js";
import { readSource } from "../../base/read-source.js";
import type { Document, Fields } from "../../base/yaml.js";
import { metadataOnly } from "../../kube/client.js";
import type { KubeClient } from "../../kube/client.js";
import { getConfigMap } from "../../kube/config-maps.js";
import { listPages } from "../../kube/list.js";
import type { KubeNode } from "../../kube/node.js";
import { buildConfig } from "../config/config.js";
import type { Config } from "../config/config.js";
import { configDocumentIn, readFiles, templatesIn, warnOfUnreadKeys } from "../config/documents.js";
import type { Input } from "../config/documents.js";
import { parseSettings } from "../config/settings.js";
import { isProviderMade } from "../fleet/ownership.js";

export interface SourceOptions {
  files: string[];
  namespace: string;
  configMap: string;
  maxNodes: number;
}

export interface Loaded {
  config: Config;
  input: Input;
}

export interface ConfigSource {
  load(): Promise<Loaded>;
  /** Cheap to ask, and different whenever `load` may give something else. */
  fingerprint(): Promise<string>;
  /** The fingerprint of what the latest `load` read, whether or not that was valid. */
  loadedFingerprint(): string;
}

async function realNodes(client: KubeClient): Promise<Document[]> {
  const nodes: Document[] = [];
  for await (const { items } of listPages<KubeNode>(client, "/api/v1/nodes")) {
    nodes.push(
      ...items.filter((node) => !isProviderMade(node)).map((value) => ({ source: "the cluster", value })),
    );
  }
  return nodes;
}

export function createConfigSource(
  client: KubeClient,
  { files, namespace, configMap, maxNodes }: SourceOptions,
): ConfigSource {
  // The version of each file or ConfigMap, taken no later than its content.
  let versions = new Map<string, string>();

  async function versionOf(name: string): Promise<string> {
    if (files.length === 0) {
      return (
        (await getConfigMap(client, { namespace, name }, { accept: metadataOnly }))?.metadata
          .resourceVersion ?? ""
      );
    }
    const stats = await stat(name).catch(() => undefined);
    // A pipe can be read only once.
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : "";
  }

  async function read(name: string, fix: string): Promise<[Fields | undefined, string]> {
    const map = await getConfigMap(client, { namespace, name });
    versions.set(name, map?.metadata.resourceVersion ?? "");
    const source = `ConfigMap ${namespace}/${name}`;
    if (!map)
      throw new InputError(`${source} does not exist. Create it, or ${fix}.`, { kind: "missing-configmap" });
    return [map.data, source];
  }

  async function fromConfigMaps(): Promise<Input> {
    const own = await read(configMap, "pass --namespace, --config-map or -f");
    const config = configDocumentIn(...own);
    const settings = parseSettings(config.value, config.source);
    const isShared = settings.templates.configMap === configMap;
    warnOfUnreadKeys(...own, settings, { config: true, templates: isShared });
    if (settings.readNodesFrom === "cluster") return { config, settings, templates: [] };
    const templates = await read(settings.templates.configMap, `change configmap.name in ${configMap}`);
    if (!isShared) warnOfUnreadKeys(...templates, settings, { config: false, templates: true });
    return { config, settings, templates: templatesIn(...templates, settings) };
  }

  async function fromFiles(): Promise<Input> {
    for (const file of files) versions.set(file, await versionOf(file));
    return readFiles(await Promise.all(files.map(readSource)), configMap);
  }

  return {
    async load() {
      const before = versions;
      versions = new Map();
      try {
        const input = await (files.length > 0 ? fromFiles() : fromConfigMaps());
        const { settings, templates } = input;
        const nodes = settings.readNodesFrom === "cluster" ? await realNodes(client) : templates;
        return { config: buildConfig(settings, nodes, maxNodes), input: { ...input, templates: nodes } };
      } catch (error) {
        // Nothing was learnt about the edit, so it must be looked at again.
        if (!(error instanceof InputError)) versions = before;
        throw error;
      }
    },
    fingerprint: async () => (await Promise.all([...versions.keys()].map(versionOf))).join(),
    loadedFingerprint: () => [...versions.values()].join(),
  };
}
