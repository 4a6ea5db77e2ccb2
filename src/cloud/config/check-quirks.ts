import { InputError } from "../../base/errors.js";
import { nearest } from "../../base/nearest.js";
import type { GroupSpec } from "./groups.js";
import type { Behaviour } from "./simulation.js";

const hiddenIn = (patch: Record<string, string | null> = {}): string[] =>
  Object.keys(patch).filter((key) => patch[key] === null);

/** Refuses a quirk that is about something which none of its groups has. A slip there would pass for a cloud that works. */
export function checkQuirks(
  { resourceDelay = {}, advertised = {} }: Behaviour,
  groups: GroupSpec[],
  field: string,
): void {
  const templates = groups.flatMap(({ offerings }) => offerings.map(({ template }) => template));
  function need(path: string, names: string[], maps: object[]): void {
    if (names.length === 0) return;
    const known = new Set(maps.flatMap((map) => Object.keys(map)));
    const stray = names.find((name) => !known.has(name));
    if (stray !== undefined)
      throw new InputError(
        `${field}.${path}: no node here has "${stray}"${known.size > 0 ? `; the nearest is "${nearest(stray, known)}"` : ""}. Rename it, or add it to the template.`,
      );
  }
  const resources = templates.map(({ status }) => status.allocatable);
  need("resourceDelay", Object.keys(resourceDelay), resources);
  need(
    "advertised.metadata.labels",
    hiddenIn(advertised.metadata?.labels),
    templates.map(({ labels }) => labels),
  );
  for (const part of ["capacity", "allocatable"] as const)
    need(`advertised.status.${part}`, hiddenIn(advertised.status?.[part]), resources);
}
