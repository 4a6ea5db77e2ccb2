import { ApiError, hasStatus, isTransient, orMissing } from "../../kube/api-error.js";
import { mergePatch, metadataOnly, path } from "../../kube/client.js";
import type { KubeClient } from "../../kube/client.js";
import { drainOnce } from "../../kube/drain.js";
import type { KubeNode } from "../../kube/node.js";
import { keys } from "../config/keys.js";
import { ownedByNode } from "../fleet/equipment-manifests.js";
import type { EquipmentObject } from "../fleet/equipment-manifests.js";
import { isOwnedBy } from "../fleet/ownership.js";
import type { NodeWriter } from "../fleet/step.js";

export const csiNodesPath = "/apis/storage.k8s.io/v1/csinodes";

export function createNodeWriter(client: KubeClient, owner: string): NodeWriter {
  const pathOf = (name: string): string => path`/api/v1/nodes/${name}`;
  const get = (name: string): Promise<KubeNode | undefined> =>
    orMissing(client.json<KubeNode>("GET", pathOf(name)));

  async function createOnce(body: EquipmentObject): Promise<void> {
    const target = body.kind === "CSINode" ? csiNodesPath : `/apis/${body.apiVersion}/resourceslices`;
    await client.text("POST", target, { body, accept: metadataOnly }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
  }

  return {
    async create(node, csiNode) {
      try {
        if (csiNode) await createOnce(csiNode);
        // We built the node ourselves, so the server's slower strict decoding would find nothing.
        const options = { body: node, accept: metadataOnly, query: { fieldValidation: "Ignore" } };
        const created = await client.json<KubeNode>("POST", "/api/v1/nodes", options);
        return { version: created.metadata.resourceVersion ?? "0" };
      } catch (error) {
        if (!(error instanceof ApiError) || isTransient(error)) throw error;
        // A server that has just restarted denies everything until its roles are loaded; this throws meanwhile.
        if (error.status === 403) await client.text("GET", "/readyz");
        if (error.status !== 409) return { rejected: error.message };
        // Names are fixed before the first attempt, so a lost reply leads here and never to a second node.
        const existing = await get(node.metadata.name);
        if (!existing) throw error;
        if (isOwnedBy(existing, owner)) return { version: existing.metadata.resourceVersion ?? "0" };
        return { rejected: `${error.message}, and its ${keys.owner} label is not "${owner}"` };
      }
    },

    async equip(name, uid, slices, hasCsiNode) {
      if (hasCsiNode) {
        const body = {
          metadata: { ownerReferences: ownedByNode(name, uid), labels: { [keys.unattached]: null } },
        };
        await orMissing(
          client.text("PATCH", csiNodesPath + path`/${name}`, {
            body,
            contentType: mergePatch,
            accept: metadataOnly,
          }),
        );
      }
      for (const slice of slices) await createOnce(slice);
      if (!hasCsiNode) return;
      // The scheduler retries a pod that an attach limit kept out only when a CSINode is added, and ours came before its Node.
      const metadata = { name: `${name}.added`, labels: { [keys.unattached]: owner } };
      await createOnce({ apiVersion: "storage.k8s.io/v1", kind: "CSINode", metadata, spec: { drivers: [] } });
      await orMissing(client.text("DELETE", csiNodesPath + path`/${metadata.name}`));
    },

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
