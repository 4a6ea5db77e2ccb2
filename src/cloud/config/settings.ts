import { z } from "zod";
import { InputError } from "../../base/errors.js";
import { isClose } from "../../base/nearest.js";
import { check, describeUnknownKey } from "../../base/schema.js";
import { isFields } from "../../base/yaml.js";
import type { Fields } from "../../base/yaml.js";
import { advertisedKey } from "./advertised.js";
import { defaultTemplatesConfigMap } from "./keys.js";
import { limits } from "./limits.js";
import { labelValues, simulationSchema } from "./simulation.js";
import type { Simulation } from "./simulation.js";
import { atSpeed } from "./speed.js";

export interface Grouping {
  by: "labels" | "annotations";
  key: string;
}

/** The provider's config document, validated. */
export interface Settings {
  source: string;
  readNodesFrom: "configmap" | "cluster";
  grouping: Grouping;
  skipTaint: boolean;
  skipCsiNode: boolean;
  gpuLabel: string;
  gpuTypes: string[];
  templates: { configMap: string; key: string };
  partitions: string[];
  simulation: Simulation;
  warnings: string[];
}

const text = z.string().trim().optional();
const gpuTypes = z
  .array(z.string().max(limits.nameLength), "write a list or a map of GPU type names")
  .max(limits.gpuTypes)
  .optional();

const schema = z.object({
  apiVersion: z.coerce.string().optional(),
  readNodesFrom: z.enum(["configmap", "cluster"], "write configmap or cluster"),
  nodegroups: z
    .object({
      fromNodeLabelKey: text,
      fromNodeAnnotationKey: text,
      fromNodeLabelAnnotation: text,
      fromNodeAnnotation: text,
    })
    .prefault({}),
  nodes: z
    .object({
      skipTaint: z.boolean("write true or false, unquoted").default(false),
      skipCSINode: z.boolean("write true or false, unquoted").default(false),
      gpuConfig: z
        .object({ gpuLabelKey: z.string().trim().max(400).optional(), availableGPUTypes: gpuTypes })
        .prefault({}),
    })
    .prefault({}),
  availableGPUTypes: gpuTypes,
  configmap: z.object({ name: text, key: text }).prefault({}),
  kwok: z.unknown().optional(),
  partitions: labelValues.min(1, "list at least one partition").default(["a"]),
  simulation: simulationSchema.prefault({}),
});

export const settingsKeys = Object.keys(schema.shape);

/** The built-in provider ignores unknown keys, and Go matches known ones in any case. */
function knownFields(value: unknown, type: unknown, path: string, warn: (message: string) => void): unknown {
  const inner = type instanceof z.ZodPrefault ? type.unwrap() : type;
  if (path === "simulation." || !isFields(value)) return value;
  if (path.endsWith("availableGPUTypes.")) return Object.keys(value);
  if (!(inner instanceof z.ZodObject)) return value;
  const known = Object.keys(inner.shape);
  const fields: Fields = {};
  for (const [key, child] of Object.entries(value)) {
    const match = known.find((candidate) => candidate.toLowerCase() === key.toLowerCase());
    if (match) fields[match] = knownFields(child, inner.shape[match], `${path}${match}.`, warn);
    if (match !== key)
      warn(`${path}${key}: ${describeUnknownKey(key, known)}${match ? ", and it is read as that" : ""}`);
  }
  return fields;
}

export function parseSettings(document: unknown, source: string): Settings {
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(`${source}: ${message}`);
  const refuse = (message: string): InputError =>
    new InputError([`${source}: ${message}`, ...warnings].join("\n"));
  if (!isFields(document)) throw refuse("expected a config with readNodesFrom and nodegroups.");
  if (!("readNodesFrom" in document)) {
    const close = Object.keys(document).find(
      (key) => /^readNodesFrom$/i.test(key) || isClose("readNodesFrom", key),
    );
    if (close?.toLowerCase() !== "readnodesfrom") {
      throw refuse(
        `readNodesFrom: missing${close ? ` (found "${close}")` : ""}; set it to configmap or cluster.`,
      );
    }
  }
  const config = check(schema, knownFields(document, schema, "", warn), source, {
    keepNullsBelow: advertisedKey,
  });

  if (config.apiVersion !== "v1alpha1") {
    warn(
      `apiVersion: ${config.apiVersion ? `"${config.apiVersion}" is unknown` : "missing"}; read as "v1alpha1"`,
    );
  }
  const { fromNodeLabelKey: label, ...spellings } = config.nodegroups;
  const annotations = new Set(Object.values(spellings).filter(Boolean));
  const [annotation] = annotations;
  const key = label || annotation;
  if (!key)
    throw refuse("nodegroups: set fromNodeLabelKey or fromNodeAnnotationKey to the key that names a group.");
  if (annotations.size + (label ? 1 : 0) > 1) {
    throw refuse(
      "nodegroups: both fromNodeLabelKey and fromNodeAnnotationKey (or two of its spellings) are set; keep one.",
    );
  }

  const { gpuLabelKey = "", availableGPUTypes = [] } = config.nodes.gpuConfig;
  const types = [...new Set([...availableGPUTypes, ...(config.availableGPUTypes ?? [])])];
  if (types.length > 0 && !gpuLabelKey) {
    warn(
      "nodes.gpuConfig.gpuLabelKey: missing, so the autoscaler cannot tell which nodes have the GPU types",
    );
  }
  return {
    source,
    readNodesFrom: config.readNodesFrom,
    grouping: { by: label ? "labels" : "annotations", key },
    skipTaint: config.nodes.skipTaint,
    skipCsiNode: config.nodes.skipCSINode,
    gpuLabel: gpuLabelKey,
    gpuTypes: types,
    templates: {
      configMap: config.configmap.name || defaultTemplatesConfigMap,
      key: config.configmap.key || "templates",
    },
    partitions: config.partitions,
    simulation: atSpeed(config.simulation),
    warnings,
  };
}
