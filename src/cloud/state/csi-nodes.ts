// An autoscaler with CSI-aware scheduling aborts its loop at a Node that has no CSINode, and it reads the CSINodes
// first. So a CSINode is reserved before its Node is created, and attached to it afterwards. Kubernetes then removes
// it after the Node. Between the two writes it is "unattached", and a label names its maker.
import { inParallel } from "../../base/in-parallel.js";
import { hasStatus, orMissing } from "../../kube/api-error.js";
import { mergePatch, metadataOnly, path, selectorOf } from "../../kube/client.js";
import type { KubeClient } from "../../kube/client.js";
import { listAll, listPages } from "../../kube/list.js";
import type { Metadata } from "../../kube/model.js";
import type { OwnerReference, StringMap } from "../../kube/node.js";
import { retrying } from "../../kube/retry.js";
import type { CsiDriver } from "../config/equipment.js";
import { keys } from "../config/keys.js";
import { ownedByNode } from "../fleet/equipment-manifests.js";

export const csiNodesPath = "/apis/storage.k8s.io/v1/csinodes";
export const csiNodeVerbs = ["list", "create", "patch", "delete"];
export const withoutCsiNode =
  "while any node lacks a CSINode, an autoscaler with --enable-csi-node-aware-scheduling (the default from 1.37) aborts every loop, so nothing scales";

interface CsiNode {
  metadata: Metadata;
}

/** A provider, a pool or a run. */
export interface CsiNodeMaker {
  /** The value of the label on its unattached CSINodes. */
  id: string;
  labels: StringMap;
  /** Owns its unattached CSINodes, if anything can. */
  owner?: OwnerReference;
  /** The default is none, as on a kubelet that runs no storage driver. */
  driversOf?(name: string): CsiDriver[] | undefined;
}

const pathOf = (name: string): string => csiNodesPath + path`/${name}`;
const makerOf = ({ metadata }: CsiNode): string | undefined => metadata.labels?.[keys.unattached];
const nodeUidOf = ({ metadata }: CsiNode): string | undefined =>
  metadata.ownerReferences?.find(({ kind }) => kind === "Node")?.uid;

/** It is attached if its Node's uid is given. Resolves to false if the name is taken. */
async function create(client: KubeClient, maker: CsiNodeMaker, name: string, uid?: string): Promise<boolean> {
  const metadata = uid
    ? { name, labels: maker.labels, ownerReferences: ownedByNode(name, uid) }
    : {
        name,
        labels: { ...maker.labels, [keys.unattached]: maker.id },
        ownerReferences: maker.owner && [maker.owner],
      };
  const drivers = (maker.driversOf?.(name) ?? []).map((driver) => ({ ...driver, nodeID: name }));
  try {
    await client.text("POST", csiNodesPath, { body: { metadata, spec: { drivers } }, accept: metadataOnly });
    return true;
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    return false;
  }
}

/** Deletes it unless it has changed since it was read. */
async function remove(client: KubeClient, { metadata: { name, resourceVersion } }: CsiNode): Promise<void> {
  const body = { preconditions: { resourceVersion } };
  await client.text("DELETE", pathOf(name), { body }).catch((error: unknown) => {
    if (!hasStatus(error, 404, 409)) throw error;
  });
}

/** Makes the CSINode of a Node that is yet to be created. Resolves to false if another's CSINode will serve. */
export async function reserveCsiNode(
  client: KubeClient,
  maker: CsiNodeMaker,
  name: string,
): Promise<boolean> {
  if (await create(client, maker, name)) return true;
  // A list needs no further right, as a get would.
  const [existing] = await listAll<CsiNode>(client, csiNodesPath, { fieldSelector: `metadata.name=${name}` });
  if (existing) {
    if (!nodeUidOf(existing)) return makerOf(existing) === maker.id;
    if (await orMissing(client.text("GET", path`/api/v1/nodes/${name}`))) return false;
    // It belongs to an earlier Node of this name, so the garbage collector would take it from the new one.
    await remove(client, existing);
  }
  return create(client, maker, name);
}

/** Makes the Node the owner of its reserved CSINode. */
export async function attachCsiNode(
  client: KubeClient,
  maker: CsiNodeMaker,
  name: string,
  uid: string,
): Promise<void> {
  const body = { metadata: { ownerReferences: ownedByNode(name, uid), labels: { [keys.unattached]: null } } };
  const patch = client.text("PATCH", pathOf(name), { body, contentType: mergePatch, accept: metadataOnly });
  if ((await orMissing(patch)) === undefined) await create(client, maker, name, uid);
}

/** Adds a CSINode and removes it again. Only such an event has the scheduler retry pods that an attach limit kept out. */
export async function nudgeScheduler(client: KubeClient, { id }: CsiNodeMaker, node: string): Promise<void> {
  await create(client, { id, labels: {} }, `${node}.added`);
  await orMissing(client.text("DELETE", pathOf(`${node}.added`)));
}

/**
 * Finishes what a kill, a refused write or an earlier release left undone. Each of `nodes`, which are uids by name,
 * gets an attached CSINode. The maker's other unattached ones are deleted, unless their Node is still awaited.
 * Resolves to false if some CSINode's fate is still open.
 */
export async function repairCsiNodes(
  client: KubeClient,
  maker: CsiNodeMaker,
  nodes: ReadonlyMap<string, string>,
  isAwaited: (name: string) => boolean = () => false,
): Promise<boolean> {
  const lacking = new Set(nodes.keys());
  const unattached: CsiNode[] = [];
  let isSettled = true;
  const labelSelector = nodes.size === 0 ? `${keys.unattached}=${maker.id}` : undefined;
  for await (const { items } of listPages<CsiNode>(client, csiNodesPath, { labelSelector })) {
    for (const csiNode of items) {
      const { name } = csiNode.metadata;
      const ownerUid = nodeUidOf(csiNode);
      if (makerOf(csiNode) !== undefined) unattached.push(csiNode);
      // One that an earlier Node of this name owns is about to be collected.
      if (lacking.delete(name) && ownerUid && ownerUid !== nodes.get(name)) isSettled = false;
    }
  }
  await inParallel([...lacking], async (name) => {
    const uid = nodes.get(name);
    if (uid) await create(client, maker, name, uid);
  });
  await inParallel(unattached, async (csiNode) => {
    const { name } = csiNode.metadata;
    const uid = nodes.get(name);
    if (uid) return attachCsiNode(client, maker, name, uid);
    if (makerOf(csiNode) !== maker.id) return;
    if (isAwaited(name)) isSettled = false;
    else await remove(client, csiNode);
  });
  return isSettled;
}

/** For a provider or a run whose nodes have been deleted. Kubernetes removes the attached CSINodes itself. */
export async function deleteUnattachedCsiNodes(client: KubeClient, labels: StringMap): Promise<void> {
  const labelSelector = `${keys.unattached},${selectorOf(labels)}`;
  try {
    const unattached = await listAll<CsiNode>(client, csiNodesPath, { labelSelector });
    await inParallel(unattached, (csiNode) => retrying(() => remove(client, csiNode)));
  } catch (error) {
    // Without the right, it has made none.
    if (!hasStatus(error, 403)) throw error;
  }
}
