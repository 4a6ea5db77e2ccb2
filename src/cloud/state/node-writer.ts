import { ApiError, hasStatus, isTransient, orMissing } from "../../kube/api-error.js";
import { mergePatch, metadataOnly, path } from "../../kube/client.js";
import type { KubeClient } from "../../kube/client.js";
import { drainOnce } from "../../kube/drain.js";
import type { KubeNode } from "../../kube/node.js";
import { keys } from "../config/keys.js";
import { isOwnedBy } from "../fleet/ownership.js";
import type { NodeWriter } from "../fleet/step.js";
import { attachCsiNode, nudgeScheduler, reserveCsiNode } from "./csi-nodes.js";

/** `requestRepair` is told when a write may have left a CSINode missing or unattached. */
export function createNodeWriter(
  client: KubeClient,
  owner: string,
  requestRepair = (): void => {},
): NodeWriter {
  const maker = { id: owner, labels: { [keys.owner]: owner } };
  const pathOf = (name: string): string => path`/api/v1/nodes/${name}`;
  const get = (name: string): Promise<KubeNode | undefined> =>
    orMissing(client.json<KubeNode>("GET", pathOf(name)));

  /** Without the right to write CSINodes, nodes come all the same. */
  function unlessForbidden(error: unknown): undefined {
    requestRepair();
    if (!hasStatus(error, 403)) throw error;
  }

  return {
    async create(node, csiDrivers) {
      const { name } = node.metadata;
      const withDrivers = { ...maker, driversOf: () => csiDrivers };
      try {
        const isReserved =
          csiDrivers && (await reserveCsiNode(client, withDrivers, name).catch(unlessForbidden));
        // We built the node ourselves, so the server's slower strict decoding would find nothing.
        const options = { body: node, accept: metadataOnly, query: { fieldValidation: "Ignore" } };
        const { uid, resourceVersion } = (await client.json<KubeNode>("POST", "/api/v1/nodes", options))
          .metadata;
        if (isReserved && uid) await attachCsiNode(client, withDrivers, name, uid).catch(requestRepair);
        return { version: resourceVersion ?? "0" };
      } catch (error) {
        if (csiDrivers) requestRepair();
        if (!(error instanceof ApiError) || isTransient(error)) throw error;
        // A server that has just restarted denies everything until its roles are loaded; this throws meanwhile.
        if (error.status === 403) await client.text("GET", "/readyz");
        if (error.status !== 409) return { rejected: error.message };
        // Names are fixed before the first attempt, so a lost reply leads here and never to a second node.
        const existing = await get(name);
        if (!existing) throw error;
        if (isOwnedBy(existing, owner)) return { version: existing.metadata.resourceVersion ?? "0" };
        return { rejected: `${error.message}, and its ${keys.owner} label is not "${owner}"` };
      }
    },

    async createSlices(slices) {
      for (const body of slices)
        await client
          .text("POST", `/apis/${body.apiVersion}/resourceslices`, { body, accept: metadataOnly })
          .catch((error: unknown) => {
            if (!hasStatus(error, 409)) throw error;
          });
    },

    nudgeScheduler: (name) => nudgeScheduler(client, maker, name).catch(unlessForbidden),

    async delete(name, knownUid) {
      const node = knownUid ? undefined : await get(name);
      const uid = knownUid ?? (node && isOwnedBy(node, owner) ? node.metadata.uid : undefined);
      if (!uid) return;
      try {
        await client.text("DELETE", pathOf(name), { body: { preconditions: { uid } } });
      } catch (error) {
        // 409: the name now belongs to another node, so ours is gone as well.
        if (!hasStatus(error, 404, 409)) throw error;
      }
    },

    async patch(name, body, subresource) {
      const target = subresource ? `${pathOf(name)}/${subresource}` : pathOf(name);
      await orMissing(client.text("PATCH", target, { body, contentType: mergePatch, accept: metadataOnly }));
    },

    drain: (name) => drainOnce(client, name),

    async changeTaints(name, change, annotations) {
      const node = await get(name);
      if (!node || !isOwnedBy(node, owner)) return;
      // A patch replaces the whole list, so it must fail if someone else changed the node meanwhile.
      const metadata = { resourceVersion: node.metadata.resourceVersion, annotations };
      await this.patch(name, { metadata, spec: { taints: change(node.spec?.taints ?? []) } });
    },
  };
}
