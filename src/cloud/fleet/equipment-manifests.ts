import type { Metadata } from "../../kube/model.js";
import type { OwnerReference } from "../../kube/node.js";
import type { Equipment } from "../config/equipment.js";
import { keys } from "../config/keys.js";

export interface ResourceSlice {
  apiVersion: string;
  kind: "ResourceSlice";
  metadata: Metadata;
  spec: object;
}

export function ownedByNode(name: string, uid: string): OwnerReference[] {
  return [{ apiVersion: "v1", kind: "Node", name, uid, controller: true }];
}

/** Each of the template's pools becomes a pool of the node's own. */
export function sliceManifests(
  { slices }: Equipment,
  name: string,
  uid: string,
  owner: string,
): ResourceSlice[] {
  return slices.map(({ apiVersion, spec }, index) => {
    const pools = slices
      .filter((other) => other.spec.driver === spec.driver)
      .map((other) => other.spec.pool.name);
    const place = [...new Set(pools)].indexOf(spec.pool.name);
    const pool = {
      name: place === 0 ? name : `${name}/${place}`,
      generation: 1,
      resourceSliceCount: pools.filter((other) => other === spec.pool.name).length,
    };
    const metadata = {
      name: `${name}-${index}`,
      labels: { [keys.owner]: owner },
      ownerReferences: ownedByNode(name, uid),
    };
    return { apiVersion, kind: "ResourceSlice", metadata, spec: { ...spec, nodeName: name, pool } };
  });
}
