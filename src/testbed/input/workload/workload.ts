import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import { check } from "../../../base/schema.js";
import { someOf } from "../../../base/wording.js";
import { isFields } from "../../../base/yaml.js";
import { hpaKind } from "../../../kube/hpa.js";
import type { Hpa } from "../../../kube/hpa.js";
import type { Metadata } from "../../../kube/model.js";
import type { Kind, KubeObject } from "../../../kube/objects.js";
import type { PodSpec } from "../../../kube/pod.js";
import { asWritten } from "./manifest.js";
import { isPool, memberKinds, parsePool, poolKinds } from "./pool.js";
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
    manifest: asWritten({ ...manifest, metadata: { ...manifest.metadata, namespace } }),
  };
}

export interface Named {
  kind: string;
  name: string;
  namespace: string | undefined;
}

export const idOf = ({ kind, namespace, name }: Named): string =>
  [kind, namespace, name].filter(Boolean).join("/");

export const isNamedBy = (reference: string, each: Named): boolean =>
  [each.name, `${each.kind}/${each.name}`, idOf(each)].some(
    (text) => text.toLowerCase() === reference.toLowerCase(),
  );

/** Finds the one candidate that `NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME` means. A likely one wins over others of its name. */
export function findNamed<Candidate extends Named>(
  reference: string,
  candidates: Candidate[],
  source: string,
  isLikely: (candidate: Candidate) => boolean = () => true,
): Candidate {
  const matches = candidates.filter((each) => isNamedBy(reference, each));
  const [match, second] = matches.some(isLikely) ? matches.filter(isLikely) : matches;
  if (match && second)
    throw new InputError(`${source}: "${reference}" is ambiguous; write ${idOf(match)} or ${idOf(second)}.`);
  if (match) return match;
  const likely = candidates.filter(isLikely).map(idOf);
  const close = nearest(
    reference,
    reference.includes("/") ? likely : candidates.filter(isLikely).map(({ name }) => name),
  );
  throw new InputError(
    `${source}: there is no "${reference}"; ${close ? `the nearest is "${close}", and ` : ""}there are: ${someOf(likely, 10) || "none"}.`,
  );
}

/** Keeps `replicas` pods of a `template`, as an operator does. A run serves this kind itself. */
export const customController = {
  apiVersion: "lab.kwok-grpc-provider/v1",
  kind: "CustomController",
} as const;

const replicated = /^(Deployment|ReplicaSet|ReplicationController|StatefulSet|CustomController)$/i;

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

interface Counts {
  replicas?: number;
  parallelism?: number;
  completions?: number;
  suspend?: boolean;
}

export interface Wanted {
  count: number;
  /** A Job asks for fewer pods as it nears these. */
  completions?: number;
}

/** How many pods an object asks for. Undefined if its kind does not say: a DaemonSet's follow the nodes, and a CronJob's the clock. */
export function wantedBy({ kind, spec }: { kind: string; spec?: unknown }): Wanted | undefined {
  const { replicas = 1, parallelism = 1, completions = parallelism, suspend } = (spec ?? {}) as Counts;
  if (kind === "Pod") return { count: 1 };
  if (kind === "Job") return { count: suspend ? 0 : Math.min(parallelism, completions), completions };
  return replicated.test(kind) ? { count: replicas } : undefined;
}

/** How many pods it asks for, as written. */
export function demandOf(workload: Workload): number | undefined {
  if ("manifest" in workload) return wantedBy(workload.manifest)?.count;
  const { kind, count, template } = workload.pool;
  const each = wantedBy({ kind: poolKinds[kind].kind, spec: template.spec });
  return each && each.count * count;
}

/** By id, the names that the figures of those which make pods go by: the plain name, unless two share it. */
export function figureNamesOf(workloads: Workload[]): Map<string, string> {
  const makesPods = (workload: Workload): boolean =>
    demandOf(workload) !== undefined ||
    ("manifest" in workload &&
      (workload.manifest.spec?.template ?? workload.manifest.spec?.jobTemplate) !== undefined);
  const byId = new Map(workloads.filter(makesPods).map((workload) => [idOf(workload), workload.name]));
  const uses = new Map<string, number>();
  for (const name of byId.values()) uses.set(name, (uses.get(name) ?? 0) + 1);
  return new Map([...byId].map(([id, name]) => [id, uses.get(name) === 1 ? name : id]));
}

export interface PodTemplate {
  metadata?: Partial<Metadata>;
  spec: PodSpec;
}

/** What its pods are made from, if it says. */
export function podTemplateOf(workload: Workload): PodTemplate | undefined {
  function find(object: unknown): PodTemplate | undefined {
    if (!isFields(object) || !isFields(object.spec)) return undefined;
    const { containers, template, jobTemplate } = object.spec;
    return Array.isArray(containers) ? (object as unknown as PodTemplate) : find(template ?? jobTemplate);
  }
  return find("pool" in workload ? workload.pool.template : workload.manifest);
}

/** Returns the workload's manifest if it is an HPA, with what that scales. */
export function hpaIn(workload: Workload): { hpa: Hpa; target: Named } | undefined {
  const hpa = workload.kind === hpaKind && "manifest" in workload ? (workload.manifest as Hpa) : undefined;
  const target = hpa?.spec?.scaleTargetRef;
  return hpa && target && { hpa, target: { ...target, namespace: workload.namespace } };
}

export function kindsMadeBy(workload: Workload): Kind[] {
  if ("manifest" in workload) return [{ apiVersion: workload.manifest.apiVersion, kind: workload.kind }];
  // A PodPool's pods have a ConfigMap as their controller.
  return [
    ...(workload.kind === "PodPool" ? [{ apiVersion: "v1", kind: "ConfigMap" }] : []),
    ...memberKinds(workload.pool.kind).toReversed(),
  ];
}
