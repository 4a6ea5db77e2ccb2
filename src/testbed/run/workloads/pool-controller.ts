import { setInterval as every } from "node:timers/promises";
import { messageOf } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { keys } from "../../../cloud/config/keys.js";
import { orMissing } from "../../../kube/api-error.js";
import { mergePatch } from "../../../kube/client.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { mirror } from "../../../kube/mirror.js";
import type { Condition } from "../../../kube/node.js";
import { createObjects } from "../../../kube/objects.js";
import type { KubeObject } from "../../../kube/objects.js";
import { createWorkQueue } from "../../../kube/work-queue.js";
import {
  memberKinds,
  parsePool,
  poolApiVersion,
  poolKindNames,
  poolKinds,
} from "../../input/workload/pool.js";
import type { PoolKind, PoolRef } from "../../input/workload/pool.js";
import { idOf } from "../../input/workload/workload.js";
import { applyPool, deletePool, describeChanges, listMembers } from "./converge.js";
import { installCrds, OperatorError, pluralOf, refuseBesideOperator } from "./pool-crds.js";

export interface PoolControllerOptions {
  /** Asked each time that a NodePool is reconciled. */
  partitions(): Promise<string[]>;
  progress: Progress;
  onReady(): void;
  signal: AbortSignal;
}

type Resource = KubeObject & { status?: { conditions?: Condition[] } };

// Marks members whose pool is a resource, so that those of `pools apply` are never taken for orphans.
const liveLabels = { [keys.livePool]: "true" };
const liveSelector = `${keys.livePool}=true`;

/** Keeps each pool resource at its count until `signal` aborts. Rejects if the operator turns up. */
export async function servePools(client: DirectClient, options: PoolControllerOptions): Promise<void> {
  const { progress } = options;
  const ending = new AbortController();
  const signal = AbortSignal.any([options.signal, ending.signal]);
  const objects = createObjects(client);
  const refs = new Map<string, PoolRef>();
  const orphaned = new Set<string>();

  async function report(resource: Resource, pool: PoolRef, problem?: unknown): Promise<void> {
    const members = (await listMembers(objects, pool)).filter(
      ({ kind, metadata }) => kind === poolKinds[pool.kind].kind && !metadata.deletionTimestamp,
    );
    const status = problem ? "False" : "True";
    const earlier = resource.status?.conditions?.find(
      (each) => each.type === "Available" && each.status === status,
    );
    const observedGeneration = resource.metadata.generation;
    const condition = {
      type: "Available",
      status,
      reason: problem ? "Failed" : "Reconciled",
      message: problem ? messageOf(problem) : "all members exist",
      lastTransitionTime: earlier?.lastTransitionTime ?? new Date().toISOString().replace(/\.\d+/, ""),
      observedGeneration,
    };
    const body = { status: { observedGeneration, members: members.length, conditions: [condition] } };
    await orMissing(
      client.text("PATCH", `${await objects.pathOf(resource)}/status`, { body, contentType: mergePatch }),
    );
  }

  async function reconcile(id: string): Promise<void> {
    const ref = refs.get(id);
    if (!ref) return;
    const { kind, name, namespace } = ref;
    const resource = await objects.get({ apiVersion: poolApiVersion, kind, metadata: { name, namespace } });
    if (resource?.metadata.finalizers?.includes("orphan") || (!resource && orphaned.has(id))) return;
    // Kubernetes would remove most members, but late, and never the volumes, which a namespaced pool cannot own.
    if (!resource || resource.metadata.deletionTimestamp) {
      const deleted = await deletePool(objects, ref, liveLabels);
      return deleted > 0 ? progress(`${id}: ${deleted} deleted`) : undefined;
    }
    try {
      const owner = {
        apiVersion: poolApiVersion,
        kind,
        name,
        uid: resource.metadata.uid ?? "",
        controller: true,
      };
      const partitions = kind === "NodePool" ? await options.partitions() : [];
      const changes = await applyPool(
        objects,
        parsePool(resource, "the cluster", ""),
        { partitions, labels: liveLabels, owner, progress },
        signal,
      );
      if (Object.values(changes).some(Boolean)) progress(`${id}: ${describeChanges(changes)}`);
    } catch (error) {
      await report(resource, ref, error);
      throw error;
    }
    await report(resource, ref);
  }

  const enqueue = createWorkQueue({
    reconcile,
    restMs: 250,
    signal,
    onError: (id, error) => progress(`warning: ${id}: ${messageOf(error)}`),
  });
  function wake(ref: PoolRef): void {
    refs.set(idOf(ref), ref);
    enqueue(idOf(ref));
  }

  function followPools(kind: PoolKind): Promise<unknown> {
    return mirror<Resource, Resource["metadata"]>(client, {
      path: `/apis/${poolApiVersion}/${pluralOf(kind)}`,
      signal,
      keep: ({ metadata: { name, namespace, uid, generation, finalizers } }) => ({
        name,
        namespace,
        uid,
        generation,
        finalizers,
      }),
      onChange(now, before) {
        const { name = "", namespace } = now ?? before ?? {};
        const ref = { kind, name, namespace };
        if (now && now.uid !== before?.uid) orphaned.delete(idOf(ref));
        if (now?.finalizers?.includes("orphan")) orphaned.add(idOf(ref));
        // Our own status writes change neither.
        if (now?.uid !== before?.uid || now?.generation !== before?.generation) wake(ref);
      },
    });
  }

  async function followMembers(kind: PoolKind): Promise<void> {
    for (const memberKind of memberKinds(kind)) {
      await mirror<KubeObject, PoolRef>(client, {
        path: await objects.collectionPath(memberKind, undefined),
        query: { labelSelector: `${liveSelector},${keys.poolKind}=${kind}` },
        signal,
        keep({ metadata: { labels = {}, deletionTimestamp, ownerReferences } }) {
          const isOrphan = !ownerReferences?.length && memberKind.kind === poolKinds[kind].kind;
          return deletionTimestamp || isOrphan
            ? undefined
            : { kind, name: labels[keys.pool] ?? "", namespace: labels[keys.poolNamespace] };
        },
        onChange(now, before) {
          // A member of a pool that is new to us may have outlived it while we were stopped.
          const ref = now ? (refs.has(idOf(now)) ? undefined : now) : before;
          if (ref) wake(ref);
        },
      });
    }
  }

  try {
    await refuseBesideOperator(client);
    await installCrds(client, signal);
    for (const kind of poolKindNames) await followPools(kind).then(() => followMembers(kind));
    options.onReady();
    for await (const _ of every(10_000, undefined, { signal })) {
      await refuseBesideOperator(client).catch((error: unknown) => {
        if (error instanceof OperatorError) throw error;
      });
    }
  } catch (error) {
    if (!options.signal.aborted) throw error;
  } finally {
    ending.abort();
  }
}
