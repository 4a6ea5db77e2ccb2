import type { V1Lease } from "@kubernetes/client-node";
import type { Named } from "./model.js";

export type Lease = Named<V1Lease>;

export function isHeld({ spec }: Lease): boolean {
  return Date.parse(spec?.renewTime ?? "") + (spec?.leaseDurationSeconds ?? 0) * 1000 > Date.now();
}
