import { z } from "zod";
import { check } from "../config/schema.js";
import { InputError } from "../errors.js";
import type { KubeObject } from "../kube/objects.js";
import { isPool, parsePool } from "./pool.js";
import type { Pool } from "./pool.js";

/** A pool, or one plain manifest. */
export type Workload = { kind: string; name: string; namespace: string | undefined; source: string } & (
  | { pool: Pool }
  | { manifest: KubeObject }
);

const manifestSchema = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional() }),
  spec: z.looseObject({ replicas: z.int("write a whole number, without quotes").optional() }).optional(),
});

export function parseWorkload(document: unknown, source: string, defaultNamespace: string): Workload {
  if (isPool(document)) {
    const pool = parsePool(document, source, defaultNamespace);
    return { kind: pool.kind, name: pool.name, namespace: pool.namespace, source, pool };
  }
  const manifest = check(manifestSchema, document, source);
  const { name, namespace = defaultNamespace } = manifest.metadata;
  return {
    kind: manifest.kind,
    name,
    namespace,
    source,
    manifest: { ...manifest, metadata: { ...manifest.metadata, namespace } },
  };
}

interface Named {
  kind: string;
  name: string;
  namespace: string | undefined;
}

export const idOf = ({ kind, namespace, name }: Named): string =>
  [kind, namespace, name].filter(Boolean).join("/");

/** Finds the one candidate that `NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME` means. */
export function findNamed<Candidate extends Named>(
  reference: string,
  candidates: Candidate[],
  source: string,
): Candidate {
  const spellings = (each: Named): string[] =>
    [each.name, `${each.kind}/${each.name}`, idOf(each)].map((text) => text.toLowerCase());
  const [match, second] = candidates.filter((each) => spellings(each).includes(reference.toLowerCase()));
  if (match && second)
    throw new InputError(`${source}: "${reference}" is ambiguous; write ${idOf(match)} or ${idOf(second)}.`);
  if (match) return match;
  throw new InputError(
    `${source}: there is no "${reference}"; there are: ${candidates.slice(0, 20).map(idOf).join(", ") || "none"}.`,
  );
}

const replicated = /^(Deployment|ReplicaSet|StatefulSet)(Pool)?$/i;

/** What `scale` sets: a pool's count, or a manifest's replicas. Undefined if it has neither. */
export function sizeOf(workload: Workload): number | undefined {
  if ("pool" in workload) return workload.pool.count;
  const replicas = workload.manifest.spec?.replicas ?? (replicated.test(workload.kind) ? 1 : undefined);
  return typeof replicas === "number" ? replicas : undefined;
}

export function resized(workload: Workload, size: number): Workload {
  if ("pool" in workload) return { ...workload, pool: { ...workload.pool, count: size } };
  return {
    ...workload,
    manifest: { ...workload.manifest, spec: { ...workload.manifest.spec, replicas: size } },
  };
}

/** How many lasting pods it asks for. Jobs' pods end, and DaemonSets' follow the nodes, so they count as none. */
export function lastingPods(workload: Workload): number {
  if (/^Pod(Pool)?$/.test(workload.kind)) return sizeOf(workload) ?? 1;
  if (!replicated.test(workload.kind)) return 0;
  const each =
    "pool" in workload ? ((workload.pool.template.spec as { replicas?: number }).replicas ?? 1) : 1;
  return each * (sizeOf(workload) ?? 1);
}
