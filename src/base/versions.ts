/** Negative if `a` is the older of two dotted versions. */
export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}

export function minorOf(version: string): string {
  return /\d+\.\d+/.exec(version)?.[0] ?? "";
}

export const versionPattern = /^v?1\.\d+(\.\d+)?$/;
