import { InputError } from "../../base/errors.js";
import { flattenLists, isFields, parseDocuments } from "../../base/yaml.js";
import type { Document, Fields, Source } from "../../base/yaml.js";
import { isEquipment } from "./equipment.js";
import { parseSettings, settingsKeys } from "./settings.js";
import type { Settings } from "./settings.js";

/** The config document and the Node templates, with their equipment, that some input holds. */
export interface Input {
  config: Document;
  settings: Settings;
  templates: Document[];
}

function entryOf(data: Fields | undefined, key: string, source: string): Source {
  const text = data?.[key];
  if (typeof text === "string" && text.trim() !== "") return { name: `${source}, key "${key}"`, text };
  if (typeof text === "object" && text)
    throw new InputError(`${source}: data.${key} is not text; write "${key}: |" above it.`);
  const present = Object.keys(data ?? {}).map((other) => `"${other}"`);
  throw new InputError(
    `${source}: data.${key} is missing or empty (it has ${present.join(", ") || "no keys"}); put the YAML under "${key}".`,
  );
}

export function configDocumentIn(data: Fields | undefined, source: string): Document {
  const entry = entryOf(data, "config", source);
  const [value, ...others] = parseDocuments(entry);
  if (others.length > 0)
    throw new InputError(`${entry.name}: holds several documents; remove the --- between them.`);
  return { source: entry.name, value };
}

function isForTemplates(value: Fields): boolean {
  return (
    isEquipment(value) ||
    value.kind === "Node" ||
    (value.kind === undefined && ("metadata" in value || "status" in value))
  );
}

/** Adds a warning for each key of a ConfigMap that is neither the config nor the templates. */
export function warnOfUnreadKeys(
  data: Fields | undefined,
  source: string,
  { templates, warnings }: Settings,
  holds: { config: boolean; templates: boolean },
): void {
  const templatesKey = data?.[templates.key] === undefined ? "templates" : templates.key;
  for (const key of Object.keys(data ?? {})) {
    if ((holds.config && key === "config") || (holds.templates && key === templatesKey)) continue;
    const hint = /slice|device/i.test(key)
      ? `. The protocol cannot carry DRA devices; to give the nodes themselves devices, put the ResourceSlices under "${templatesKey}"`
      : "";
    warnings.push(`${source}: the key "${key}" is not read${hint}`);
  }
}

/** Adds to the settings' warnings. */
export function templatesIn(data: Fields | undefined, source: string, settings: Settings): Document[] {
  let { key } = settings.templates;
  // The built-in provider always reads "templates", so configs in the wild name keys that do not exist.
  if (key !== "templates" && data?.[key] === undefined && data?.templates !== undefined) {
    settings.warnings.push(
      `${settings.source}: configmap.key: ${source} has no key "${key}", so "templates" is read`,
    );
    key = "templates";
  }
  const entry = entryOf(data, key, source);
  const templates = flattenLists(parseDocuments(entry)).flatMap((value, index) => {
    if (isFields(value) && isForTemplates(value)) return [{ source: entry.name, value }];
    settings.warnings.push(
      `${entry.name}: entry #${index + 1} is not a Node, a ResourceSlice or a CSINode, and is ignored`,
    );
    return [];
  });
  if (templates.length === 0)
    throw new InputError(`${entry.name}: holds no Node; add one for each group.`, { kind: "no-groups" });
  return templates;
}

/** Sorts `-f` files, which hold ConfigMaps, a bare config and bare Nodes in any mix. */
export function readFiles(files: Source[], configMapName: string): Input {
  const configs: Document[] = [];
  const templates: Document[] = [];
  const maps: { name: string; source: string; data: Fields | undefined }[] = [];
  const ignored: string[] = [];
  for (const file of files) {
    for (const [index, value] of flattenLists(parseDocuments(file)).entries()) {
      if (!isFields(value)) {
        throw new InputError(
          `${file.name}: document #${index + 1} is plain text; expected a ConfigMap, a config or a Node.`,
        );
      } else if (value.kind === "ConfigMap") {
        const name = String(isFields(value.metadata) ? value.metadata.name : "");
        maps.push({
          name,
          source: `${file.name}: ConfigMap ${name}`,
          data: isFields(value.data) ? value.data : undefined,
        });
      } else if (isForTemplates(value)) {
        templates.push({ source: file.name, value });
      } else if (settingsKeys.some((key) => key !== "apiVersion" && key in value)) {
        configs.push({ source: file.name, value });
      } else {
        const kind = typeof value.kind === "string" ? ` (kind "${value.kind}")` : "";
        ignored.push(
          `${file.name}: document #${index + 1}${kind} is not a ConfigMap, a config or a Node, and is ignored`,
        );
      }
    }
  }

  const named = maps.filter(({ name }) => name === configMapName);
  const configMaps =
    named.length > 0 || configs.length > 0 ? named : maps.filter(({ data }) => data?.config !== undefined);
  configs.push(...configMaps.map(({ data, source }) => configDocumentIn(data, source)));
  const [config, second] = configs;
  if (!config) {
    const names = files.map(({ name }) => name).join(", ");
    const problem = `${names}: no provider config found; add a file with readNodesFrom and nodegroups, or a ConfigMap with data.config.`;
    throw new InputError([problem, ...ignored.slice(0, 5)].join("\n"));
  }
  if (second)
    throw new InputError(`${config.source} and ${second.source} both hold a provider config; pass only one.`);

  const settings = parseSettings(config.value, config.source);
  const { configMap, key } = settings.templates;
  const byName = maps.filter(({ name }) => name === configMap);
  const templateMaps = byName.length > 0 ? byName : maps.filter(({ data }) => data?.[key] ?? data?.templates);
  for (const map of maps) {
    const holds = { config: configMaps.includes(map), templates: templateMaps.includes(map) };
    if (holds.config || holds.templates) warnOfUnreadKeys(map.data, map.source, settings, holds);
    if (holds.templates) {
      if (map.name !== configMap)
        ignored.push(`${map.source} is read for templates, but configmap.name is "${configMap}"`);
      templates.push(...templatesIn(map.data, map.source, settings));
    } else if (!holds.config) {
      ignored.push(`${map.source} is ignored: it has no "${key}" key, or configmap.name names another`);
    }
  }
  settings.warnings = settings.warnings.concat(ignored);
  return { config, settings, templates };
}
