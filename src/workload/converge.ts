import { keys } from "../config/keys.js";
import { InputError, messageOf } from "../errors.js";
import { hasStatus } from "../kube/api-error.js";
import { inParallel } from "../kube/in-parallel.js";
import { describeObject } from "../kube/objects.js";
import type { Kind, KubeObject, Objects } from "../kube/objects.js";
import { retrying } from "../kube/retry.js";
import { waitFor } from "../wait-for.js";
import { membersOf, poolLabels } from "./pool-members.js";
import type { MemberOptions } from "./pool-members.js";
import { poolKindNames, poolKinds } from "./pool.js";
import type { Pool, PoolRef } from "./pool.js";

export interface Changes {
  created: number;
  updated: number;
  deleted: number;
}

const volumeKinds = ["PersistentVolume", "PersistentVolumeClaim"].map((kind) => ({ apiVersion: "v1", kind }));
const isVolume = ({ kind }: Kind): boolean => kind.startsWith("PersistentVolume");
const digestIn = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[keys.digest];

export async function listMembers(objects: Objects, pool: PoolRef): Promise<KubeObject[]> {
  const selector = Object.entries(poolLabels(pool))
    .map((label) => label.join("="))
    .join(",");
  const kinds = [poolKinds[pool.kind], ...(pool.kind === "StatefulsetPool" ? volumeKinds : [])];
  return (await Promise.all(kinds.map((kind) => objects.list(kind, pool.namespace, selector)))).flat();
}

async function removeAll(objects: Objects, members: KubeObject[]): Promise<void> {
  // A StatefulSet that is still there would make its claims again.
  for (const volumes of [false, true])
    await inParallel(
      members.filter((member) => isVolume(member) === volumes),
      (member) => objects.remove(member),
    );
}

export async function deletePool(objects: Objects, pool: PoolRef): Promise<number> {
  const members = await listMembers(objects, pool);
  await removeAll(objects, members);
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
  options: MemberOptions,
  signal?: AbortSignal,
): Promise<Changes> {
  const { client } = objects;
  const wanted = membersOf(pool, options);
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
    else
      (existing.metadata.deletionTimestamp || digestIn(existing) !== digestIn(member) ? stale : current).push(
        [member, existing],
      );
  }
  // Pods hold on to their claims, so new volumes need new StatefulSets.
  const hasStaleVolumes = stale.some(([member]) => isVolume(member));
  if (hasStaleVolumes) stale.push(...current.filter(([member]) => !isVolume(member)));

  async function create(member: KubeObject, dryRun?: "All"): Promise<void> {
    const target = await objects.collectionPath(member, pool.namespace);
    try {
      await retrying(() =>
        client.text("POST", target, { body: member, query: { dryRun, fieldValidation: "Strict" } }),
      );
    } catch (cause) {
      if (hasStatus(cause, 400, 404, 422))
        throw new InputError(`${pool.source}: ${messageOf(cause)}. Correct the manifest.`, { cause });
      if (!hasStatus(cause, 409)) throw cause;
      // It is our own if the first reply was lost.
      if (dryRun || digestIn((await objects.get(member)) ?? member) === digestIn(member)) return;
      throw new InputError(
        `${pool.source}: ${describeObject(member)} exists and is not this pool's. Rename the pool.`,
        { cause },
      );
    }
  }
  // A template that the API server refuses must not cost the objects that exist.
  for (const member of new Map(stale.map(([each]) => [each.kind, each])).values())
    await create(member, "All");

  const replaced: KubeObject[] = [];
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
  await inParallel(stale, update, signal);
  await removeAll(objects, [...surplus.values(), ...replaced]);
  await inParallel(replaced, (member) => waitUntilGone(objects, member, signal), signal);
  for (const volumes of [true, false])
    await inParallel(
      missing.filter((member) => isVolume(member) === volumes),
      create,
      signal,
    );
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
