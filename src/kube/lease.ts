export interface Lease {
  metadata: { name: string; namespace: string };
  spec?: { renewTime?: string; leaseDurationSeconds?: number };
}

export function isHeld({ spec }: Lease): boolean {
  return Date.parse(spec?.renewTime ?? "") + (spec?.leaseDurationSeconds ?? 0) * 1000 > Date.now();
}
