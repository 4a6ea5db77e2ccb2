import { keys } from "../../../cloud/config/keys.js";
import { zoneIn } from "../../../cloud/config/zones.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { Inventory } from "./inventory.js";

export const claimSpec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };

/** The zones that a claim's volume can be used in: those of its PersistentVolume, or else that of the node which uses it. */
export function zonesOf(
  inventory: Inventory,
  claim: { namespace: string; name: string },
  nodes: (string | undefined)[],
): string[] | undefined {
  const volume = inventory.volumes.get(`${claim.namespace}/${claim.name}`);
  const rules = volume?.terms?.flatMap(({ matchExpressions = [] }) => matchExpressions) ?? [];
  const named = rules
    .filter(({ key, operator }) => key.endsWith("/zone") && operator === "In")
    .flatMap(({ values = [] }) => values);
  if (named.length > 0) return named;
  if (volume && rules.length === 0) return undefined;
  const used = new Set(
    nodes.flatMap((node) => zoneIn(inventory.nodes.get(node ?? "")?.metadata.labels) ?? []),
  );
  if (used.size !== 1) return undefined;
  inventory.notes.add(
    volume
      ? "a volume on one node's disk is held only to that node's zone"
      : "a volume is not in the dump, and is taken to be in its pod's zone",
    { kind: "PersistentVolumeClaim", ...claim },
  );
  return [...used];
}

/** A claim and its volume, bound to each other from the start. */
export function boundPair(namespace: string, name: string, zones: string[] | undefined): KubeObject[] {
  const volumeName = `${namespace}.${name}`.slice(-253).replace(/^\W+/, "");
  const nodeSelectorTerms = [{ matchExpressions: [{ key: keys.zone, operator: "In", values: zones }] }];
  const volume = {
    accessModes: claimSpec.accessModes,
    capacity: claimSpec.resources.requests,
    claimRef: { namespace, name },
    csi: { driver: "disk.kwok-grpc-provider", volumeHandle: volumeName },
    nodeAffinity: zones && { required: { nodeSelectorTerms } },
  };
  return [
    { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: volumeName }, spec: volume },
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name, namespace },
      spec: { ...claimSpec, storageClassName: "", volumeName },
    },
  ];
}
