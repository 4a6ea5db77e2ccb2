import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import { isFields, parseDocuments } from "../../../base/yaml.js";
import { advertisedKey } from "../../../cloud/config/advertised.js";
import { scenarioSchema } from "./schema.js";

/** A value in place of what the file has at `path`. Null removes it. */
export interface Override {
  path: string;
  value: unknown;
  /** Where it was asked for, for messages. */
  source: string;
}

/** The flags of `run` and `sweep` that override a file. */
export interface OverrideOptions {
  /** Each is `PATH=VALUE`, with the value in YAML. */
  set?: string[];
  seed?: number;
  speed?: number | "auto";
  everyLoop?: boolean;
  /** Saves the autoscaler's CPU and heap profiles of the measured time, in which every loop then runs. */
  profile?: boolean;
}

export const seedPath = "provider.simulation.seed";

export function overridesOf({ set = [], seed, speed, everyLoop, profile }: OverrideOptions): Override[] {
  const written = set.map((pair): Override => {
    const [, path, text = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (path === undefined)
      throw new InputError(`--set ${pair}: write PATH=VALUE, as in autoscaler.flags.expander=price.`);
    const source = `--set ${path}`;
    // As YAML, the version 1.30 would be the number 1.3.
    const isText =
      (path.startsWith("thresholds") && /^[+-]/.test(text)) ||
      (/^(name$|startAt$|autoscaler\.(version$|flags\.))/.test(path) && !/^(["'[]|null$)/.test(text));
    return { path, source, value: isText ? text : (parseDocuments({ name: source, text })[0] ?? null) };
  });
  return [
    ...written,
    ...(seed === undefined ? [] : [{ path: seedPath, value: seed, source: "--seed" }]),
    ...(speed === undefined ? [] : [{ path: "speed", value: speed, source: "--speed" }]),
    ...(everyLoop || profile ? [{ path: "everyLoop", value: true, source: "--every-loop" }] : []),
  ];
}

type JsonSchema = z.core.JSONSchema.JSONSchema;
let root: JsonSchema | undefined;

function alternatives(schema: unknown): JsonSchema[] {
  if (!isFields(schema)) return [];
  const { $ref, anyOf = [], allOf = [] } = schema as JsonSchema;
  const referred = $ref && root?.$defs?.[$ref.split("/").at(-1) ?? ""];
  return [schema, ...[referred, ...anyOf, ...allOf].flatMap(alternatives)];
}

/** Below these, any key may be added: a later check knows which are right. */
const openPath =
  /^autoscaler\.(flags|priorities)$|^changes\.(workloads|budgets|groups)$|^thresholds$|^sweep\.vary$|(^|\.)simulation(\.|$)/;

function flagsAsMapping(flags: unknown): unknown {
  if (!Array.isArray(flags) && !isFields(flags)) return flags;
  const pairs = Array.isArray(flags)
    ? flags.map((flag): [string, unknown] => {
        const [, name = "", value = "true"] = /^([^=]*)(?:=(.*))?$/s.exec(String(flag)) ?? [];
        return [name, value];
      })
    : Object.entries(flags);
  const byName = new Map<string, unknown[]>();
  for (const [written, value] of pairs) {
    const name = written.replace(/^-+/, "");
    byName.set(name, [...(byName.get(name) ?? []), value].flat());
  }
  return Object.fromEntries(byName);
}

/** The key that `rest` begins with, and what follows it. A key that is there may hold dots; a new one needs `["a.b"]`. */
function nextKey(rest: string, here: string, known: string[]): [key: string, after: string] {
  const [whole, bracketed] = /^\["?(.+?)"?\](?:\.|(?=\[)|$)/.exec(rest) ?? [];
  if (whole && bracketed) return [bracketed, rest.slice(whole.length)];
  const [longest] = known
    .filter((key) => rest.startsWith(key) && /^([.[]|$)/.test(rest.slice(key.length)))
    .sort((a, b) => b.length - a.length);
  const pattern =
    here === "thresholds" ? /^.*?(?=\.m(in|ax)$|$)/ : here === "sweep.vary" ? /.*/ : /^.?[^.[]*/;
  const key = longest ?? pattern.exec(rest)?.[0] ?? "";
  return [key, rest.slice(key.length).replace(/^\./, "")];
}

function overridden(document: unknown, { path, value, source }: Override): unknown {
  root ??= z.toJSONSchema(scenarioSchema, { io: "input" });
  function descend(found: unknown, schemas: JsonSchema[], here: string, rest: string): unknown {
    if (rest === "") return value;
    const isFlags = here === "autoscaler.flags";
    const node = isFlags ? flagsAsMapping(found) : found;
    const present = new Map(Array.isArray(node) || isFields(node) ? Object.entries(node) : []);
    const declared = Array.isArray(node)
      ? []
      : schemas.flatMap(({ properties = {} }) => Object.keys(properties));
    const known = [...present.keys(), ...declared];
    const [key, after] = nextKey(isFlags ? rest.replace(/^-+/, "") : rest, here, known);
    const pathTo = (name: string): string =>
      Array.isArray(node) ? `${here}[${name}]` : here ? `${here}.${name}` : name;
    if (!known.includes(key) && (Array.isArray(node) || !openPath.test(here))) {
      const close = Array.isArray(node) ? known.at(-1) : nearest(key, known);
      const suggestion =
        close === undefined
          ? here
          : [pathTo(close), after].filter(Boolean).join(after.startsWith("[") ? "" : ".");
      throw new InputError(`${source}: a scenario has no ${pathTo(key)}; the nearest path is ${suggestion}.`);
    }
    const inner = schemas.flatMap((schema) =>
      alternatives(
        Array.isArray(node) ? schema.items : (schema.properties?.[key] ?? schema.additionalProperties),
      ),
    );
    const child = descend(present.get(key), inner, pathTo(key), after);
    if (child === null && !here.split(".").includes(advertisedKey)) present.delete(key);
    else present.set(key, child);
    return Array.isArray(node) ? [...present.values()] : Object.fromEntries(present);
  }
  return descend(document, alternatives(root), "", path);
}

/** A copy of a scenario's document, with each override in turn. */
export const withOverrides = (document: unknown, overrides: Override[]): unknown =>
  overrides.reduce(overridden, document);
