import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import { check, strict } from "../../../base/schema.js";
import { isFields } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import { parseNode } from "../../../cloud/config/template.js";
import type { Kind } from "../../../kube/objects.js";

/** The kinds of run-ai/kwok-operator, with what each is made of. */
export const poolKinds = {
  NodePool: { apiVersion: "v1", kind: "Node" },
  DeploymentPool: { apiVersion: "apps/v1", kind: "Deployment" },
  PodPool: { apiVersion: "v1", kind: "Pod" },
  JobPool: { apiVersion: "batch/v1", kind: "Job" },
  DaemonsetPool: { apiVersion: "apps/v1", kind: "DaemonSet" },
  StatefulsetPool: { apiVersion: "apps/v1", kind: "StatefulSet" },
} as const;
export type PoolKind = keyof typeof poolKinds;
export const poolKindNames = Object.keys(poolKinds) as PoolKind[];

export const poolApiVersion = "kwok.sigs.run-ai.com/v1beta1";

export function specKeys(kind: PoolKind): { count: string; template: string } {
  const stem = kind.slice(0, -4).toLowerCase();
  return {
    count: `${stem}Count`,
    template: kind === "StatefulsetPool" ? "StatefulsetTemplate" : `${stem}Template`,
  };
}

export interface PoolRef {
  kind: PoolKind;
  name: string;
  /** Absent for a NodePool. */
  namespace: string | undefined;
}

export interface Pool extends PoolRef {
  source: string;
  count: number;
  template: Fields;
  createPV: boolean;
}

const countHint = `write a whole number from 0 to ${defaultMaxNodes}`;
export const poolCount = z.int(countHint).min(0, countHint).max(defaultMaxNodes, countHint);

const podSpec = z.looseObject({
  containers: z.array(z.looseObject({})).min(1),
  tolerations: z.array(z.looseObject({})).optional(),
});
const claim = z.looseObject({
  metadata: z.looseObject({ name: z.string() }),
  spec: z.looseObject({
    resources: z.looseObject({ requests: z.looseObject({ storage: z.union([z.string(), z.number()]) }) }),
  }),
});
const controller = z.looseObject({
  spec: z.looseObject({
    replicas: poolCount.optional(),
    template: z.looseObject({ spec: podSpec }),
    volumeClaimTemplates: z.array(claim).optional(),
  }),
});

export function isPool(document: unknown): boolean {
  return isFields(document) && String(document.apiVersion).startsWith("kwok.sigs.run-ai.com/");
}

export function parsePool(document: unknown, file: string, defaultNamespace: string): Pool {
  const head = z.object({
    kind: z.string(),
    metadata: z.object({
      // Room is left for an index, and for what a StatefulSet adds to its pods' labels.
      name: z
        .string()
        .regex(
          /^[a-z0-9]([-a-z0-9.]{0,44}[a-z0-9])?$/,
          "use up to 46 lower-case letters, digits, '-' and '.'",
        ),
      namespace: z.string().optional(),
    }),
    spec: z.record(z.string(), z.unknown()),
  });
  const { kind: written, metadata, spec } = check(head, document, file);
  const kind = poolKindNames.find((known) => known.toLowerCase() === written.toLowerCase());
  if (!kind)
    throw new InputError(
      `${file}: kind: "${written}" is not a pool; the nearest is ${nearest(written, poolKindNames)}. Apply other kinds with kubectl.`,
    );

  const source = `${file}: ${kind} ${metadata.name}`;
  const { count: countKey, template: templateKey } = specKeys(kind);
  const template =
    kind === "NodePool"
      ? z.looseObject({})
      : kind === "PodPool"
        ? z.looseObject({ spec: podSpec })
        : controller;
  const shape = {
    [countKey]: poolCount,
    [templateKey]: template,
    ...(kind === "StatefulsetPool" && { createPV: z.boolean().optional() }),
  };
  // The operator's own capitals are irregular, so any are accepted.
  const spelled = (key: string): string =>
    Object.keys(shape).find((known) => known.toLowerCase() === key.toLowerCase()) ?? key;
  const fields = Object.fromEntries(Object.entries(spec).map(([key, value]) => [spelled(key), value]));
  check(z.object({ spec: strict(shape) }), { spec: fields }, source);
  if (kind === "NodePool") parseNode(fields[templateKey], `${source}: spec.${templateKey}`);
  return {
    kind,
    source,
    name: metadata.name,
    namespace: kind === "NodePool" ? undefined : (metadata.namespace ?? defaultNamespace),
    count: fields[countKey] as number,
    template: fields[templateKey] as Fields,
    createPV: fields.createPV === true,
  };
}

const volumeKinds = ["PersistentVolume", "PersistentVolumeClaim"].map((kind) => ({ apiVersion: "v1", kind }));

export function memberKinds(kind: PoolKind): Kind[] {
  return [poolKinds[kind], ...(kind === "StatefulsetPool" ? volumeKinds : [])];
}
