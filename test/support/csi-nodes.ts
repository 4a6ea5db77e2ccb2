import { listAll } from "../../src/kube/list.js";

export const csiNodesPath = "/apis/storage.k8s.io/v1/csinodes";

/** What is wrong between the Nodes and the CSINodes that have these labels. Empty if each Node owns one, and there is no other. */
export async function csiNodeFaults(client, labelSelector?) {
  const nodes = await listAll<any>(client, "/api/v1/nodes", { labelSelector });
  const lacking = new Map(nodes.map(({ metadata }) => [metadata.name, metadata.uid]));
  const faults: string[] = [];
  for (const { metadata } of await listAll<any>(client, csiNodesPath, { labelSelector })) {
    const { name, ownerReferences, labels } = metadata;
    if (!lacking.has(name)) faults.push(`${name} is left behind`);
    else if (ownerReferences?.[0].uid !== lacking.get(name) || labels?.["kwok-grpc-provider/unattached"])
      faults.push(`${name} is unattached`);
    lacking.delete(name);
  }
  return [...faults, ...[...lacking.keys()].map((name) => `${name} has no CSINode`)];
}
