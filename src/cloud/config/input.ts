import { isFields } from "../../base/yaml.js";
import type { Fields } from "../../base/yaml.js";
import { advertisedKey } from "./advertised.js";
import { buildConfig } from "./config.js";
import type { Config } from "./config.js";
import type { Input } from "./documents.js";
import { defaultMaxNodes } from "./limits.js";
import { parseSettings } from "./settings.js";

/** The forms of a delay exclude each other, so a new one replaces the old. `resourceDelay` is a map of delays. */
const isDelay = (key: string, parent: string): boolean =>
  parent === "resourceDelay" || (key !== "resourceDelay" && /Delay$|^latency$/.test(key));

function mergePatch(target: unknown, patch: unknown, parent = ""): unknown {
  if (!isFields(patch)) return patch;
  const merged = new Map(Object.entries(isFields(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    const isWhole = key === advertisedKey || isDelay(key, parent);
    if (value === null) merged.delete(key);
    else merged.set(key, isWhole ? value : mergePatch(merged.get(key), value, key));
  }
  return Object.fromEntries(merged);
}

/** The input with `patch` merged into its config document. */
export function patched(input: Input, patch: Fields, source: string): Input {
  const value = mergePatch(input.config.value, patch);
  return { ...input, config: { source, value }, settings: parseSettings(value, source) };
}

export const configOf = ({ settings, templates }: Input): Config =>
  buildConfig(settings, templates, defaultMaxNodes);
