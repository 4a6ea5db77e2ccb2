import { InputError, messageOf } from "../../../base/errors.js";
import { inParallel } from "../../../base/in-parallel.js";
import type { Progress } from "../../../base/progress.js";
import { waitFor } from "../../../base/wait-for.js";
import { keys } from "../../../cloud/config/keys.js";
import { hasStatus } from "../../../kube/api-error.js";
import { metadataOnly, selectorOf } from "../../../kube/client.js";
import { applyConfigMap } from "../../../kube/config-maps.js";
import type { OwnerReference, StringMap } from "../../../kube/node.js";
import { describeObject } from "../../../kube/objects.js";
import type { Kind, KubeObject, Objects } from "../../../kube/objects.js";
import { retrying } from "../../../kube/retry.js";
import { membersOf, poolLabels } from "../../input/workload/pool-members.js";
import type { MemberOptions } from "../../input/workload/pool-members.js";
import { memberKinds, poolKindNames, poolKinds } from "../../input/workload/pool.js";
import type { Pool, PoolRef } from "../../input/workload/pool.js";
import { csiNodesOf, poolAsMaker } from "./csi-nodes.js";
import type { CsiNodes } from "./csi-nodes.js";

export interface Changes {
  created: number;
  updated: number;
  deleted: number;
}

export function describeChanges({ created, updated, deleted }: Changes): string {
  return `${created} created, ${updated} updated, ${deleted} deleted`;
}

const isVolume = ({ kind }: Kind): boolean => kind.startsWith("PersistentVolume");
const digestIn = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[keys.digest];

export async function listMembers(
  objects: Objects,
  pool: PoolRef,
  labels?: StringMap,
): Promise<KubeObject[]> {
  const selector = selectorOf({ ...poolLabels(pool), ...labels });
  return (
    await Promise.all(memberKinds(pool.kind).map((kind) => objects.list(kind, pool.namespace, selector)))
  ).flat();
}

/** Where a PodPool is no resource, a ConfigMap stands in as its pods' controller. */
const anchorOf = ({ name, namespace = "" }: PoolRef): KubeObject & { metadata: { namespace: string } } => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: `${name}.pod-pool.kwok-grpc-provider`, namespace },
});

async function anchor(objects: Objects, pool: Pool, labels: StringMap | undefined): Promise<OwnerReference> {
  const { apiVersion, kind, metadata } = anchorOf(pool);
  const made = await retrying(() => applyConfigMap(objects.client, { ...metadata, labels }, {})).catch(
    (cause: unknown) => {
      throw hasStatus(cause, 404)
        ? new InputError(`${pool.source}: ${messageOf(cause)}. Correct the manifest.`, { cause })
        : cause;
    },
  );
  return { apiVersion, kind, name: metadata.name, uid: made.metadata.uid ?? "", controller: true };
}

async function removeAll(objects: Objects, members: KubeObject[]): Promise<void> {
  // A StatefulSet that is still there would make its claims again.
  for (const volumes of [false, true])
    await inParallel(
      members.filter((member) => isVolume(member) === volumes),
      (member) => objects.remove(member),
    );
}

/** With `labels`, only the members that have them go. */
export async function deletePool(objects: Objects, pool: PoolRef, labels?: StringMap): Promise<number> {
  const members = await listMembers(objects, pool, labels);
  await removeAll(objects, members);
  if (pool.kind === "PodPool" && !labels) await objects.remove(anchorOf(pool));
  if (pool.kind === "NodePool")
    await csiNodesOf(objects.client, poolAsMaker(pool)).repair(await listMembers(objects, pool));
  return members.length;
}

async function waitUntilGone(
  objects: Objects,
  member: KubeObject,
  signal: AbortSignal | undefined,
): Promise<void> {
  await waitFor(async () => (await objects.get(member))?.metadata.uid !== member.metadata.uid, {
    timeoutMs: 90_000,
    signal,
    onTimeout: () =>
      `${describeObject(member)} is still terminating after 90 s; look at its finalizers, then apply again.`,
  });
}

/** Makes the pool's objects match its count and template. Objects that are not the pool's are never changed. */
export async function applyPool(
  objects: Objects,
  pool: Pool,
  options: MemberOptions & { progress?: Progress },
  signal?: AbortSignal,
): Promise<Changes> {
  if (pool.kind !== "NodePool") return converge(objects, pool, options, signal);
  const csiNodes = csiNodesOf(objects.client, poolAsMaker(pool, options), options.progress);
  const repair = async (): Promise<void> => csiNodes.repair(await listMembers(objects, pool));
  const changes = await converge(objects, pool, { ...options, csiNodes }, signal).catch(
    async (error: unknown) => {
      // A refusal leaves CSINodes whose Node never came, and says more than a failure to remove them would.
      await repair().catch(() => {});
      throw error;
    },
  );
  await repair();
  return changes;
}

async function converge(
  objects: Objects,
  pool: Pool,
  { csiNodes, ...options }: MemberOptions & { csiNodes?: CsiNodes },
  signal: AbortSignal | undefined,
): Promise<Changes> {
  const { client } = objects;
  const owner =
    options.owner ?? (pool.kind === "PodPool" ? await anchor(objects, pool, options.labels) : undefined);
  const wanted = membersOf(pool, { ...options, owner });
  // A StatefulSet makes a missing claim itself, from the same template and with the pool's labels.
  const isMadeBySet = ({ kind, metadata }: KubeObject): boolean =>
    kind === "PersistentVolumeClaim" &&
    !metadata.annotations?.[keys.digest] &&
    Object.entries(poolLabels(pool)).every(([key, value]) => metadata.labels?.[key] === value);
  const isSame = (member: KubeObject, existing: KubeObject): boolean =>
    digestIn(existing) === digestIn(member) || isMadeBySet(existing);
  const replaced: KubeObject[] = [];
  const surplus = new Map(
    (await listMembers(objects, pool)).map((member) => [describeObject(member), member]),
  );
  const missing: KubeObject[] = [];
  const current: [KubeObject, KubeObject][] = [];
  const stale: [KubeObject, KubeObject][] = [];
  for (const member of wanted) {
    const existing = surplus.get(describeObject(member));
    surplus.delete(describeObject(member));
    if (!existing) missing.push(member);
    else if (existing.kind === "PersistentVolume" && /Released|Failed/.test(existing.status?.phase ?? "")) {
      // It belonged to a claim that is gone, and would never bind to the next.
      replaced.push(existing);
      missing.push(member);
    } else
      (existing.metadata.deletionTimestamp || !isSame(member, existing) ? stale : current).push([
        member,
        existing,
      ]);
  }
  // Pods hold on to their claims, so new volumes need new StatefulSets.
  const hasStaleVolumes = stale.some(([member]) => isVolume(member));
  if (hasStaleVolumes) stale.push(...current.filter(([member]) => !isVolume(member)));

  async function create(member: KubeObject, dryRun?: "All"): Promise<void> {
    const target = await objects.collectionPath(member, pool.namespace);
    const request = { body: member, accept: metadataOnly, query: { dryRun, fieldValidation: "Strict" } };
    const post = (): Promise<KubeObject> => retrying(() => client.json<KubeObject>("POST", target, request));
    try {
      await (csiNodes && !dryRun ? csiNodes.around(member.metadata.name, post) : post());
    } catch (cause) {
      if (hasStatus(cause, 400, 404, 422))
        throw new InputError(`${pool.source}: ${messageOf(cause)}. Correct the manifest.`, { cause });
      if (!hasStatus(cause, 409)) throw cause;
      // It is our own if the first reply was lost.
      if (dryRun || isSame(member, (await objects.get(member)) ?? member)) return;
      throw new InputError(
        `${pool.source}: ${describeObject(member)} exists and is not this pool's. Rename the pool.`,
        { cause },
      );
    }
  }
  async function createVolumesFirst(members: KubeObject[]): Promise<void> {
    for (const kind of ["PersistentVolume", "PersistentVolumeClaim", poolKinds[pool.kind].kind])
      await inParallel(
        members.filter((member) => member.kind === kind),
        create,
        signal,
      );
  }
  // A template that the API server refuses must not cost the objects that exist.
  for (const member of new Map(stale.map(([each]) => [each.kind, each])).values())
    await create(member, "All");

  async function update([member, existing]: [KubeObject, KubeObject]): Promise<void> {
    if (member.apiVersion === "apps/v1" && !hasStaleVolumes && !existing.metadata.deletionTimestamp) {
      const [target, body] = [
        await objects.pathOf(member),
        { ...member, metadata: { ...member.metadata, uid: existing.metadata.uid } },
      ];
      try {
        await retrying(() => client.text("PUT", target, { body }));
        return;
      } catch (error) {
        // The edit touches a field that cannot change in place.
        if (!hasStatus(error, 422)) throw error;
      }
    }
    replaced.push(existing);
    missing.push(member);
  }
  const changes = { created: missing.length, updated: stale.length, deleted: surplus.size };
  // Before a StatefulSet grows, or its pods would ask for volumes that are not there yet.
  const early = new Set(hasStaleVolumes || replaced.length > 0 ? [] : missing.filter(isVolume));
  await createVolumesFirst([...early]);
  await inParallel(stale, update, signal);
  await removeAll(objects, [...surplus.values(), ...replaced]);
  await inParallel(replaced, (member) => waitUntilGone(objects, member, signal), signal);
  await createVolumesFirst(missing.filter((member) => !early.has(member)));
  return changes;
}

/** Pools are not stored; they are known by their objects' labels. */
export async function listPools(objects: Objects): Promise<(PoolRef & { count: number })[]> {
  const pools = new Map<string, PoolRef & { count: number }>();
  for (const kind of poolKindNames) {
    for (const { metadata } of await objects.list(poolKinds[kind], undefined, `${keys.poolKind}=${kind}`)) {
      const [name = "", namespace] = [metadata.labels?.[keys.pool], metadata.namespace];
      const key = `${kind}/${namespace}/${name}`;
      if (!metadata.deletionTimestamp)
        pools.set(key, { kind, name, namespace, count: (pools.get(key)?.count ?? 0) + 1 });
    }
  }
  return [...pools.values()];
}
