import type { StringMap } from "../../kube/node.js";
import { keys } from "./keys.js";

export const namesZone = /zone|\baz\b/i;

export const zoneIn = (labels: StringMap | undefined): string | undefined =>
  labels?.[keys.zone] ?? labels?.[keys.oldZone];

/** A template's labels in another zone, and the keys of those that name its zone in a way that cannot be translated. */
export function labelsInZone(
  labels: StringMap,
  zone: string,
  groupingKey: string,
): { labels: StringMap; dropped: string[] } {
  const own = zoneIn(labels);
  const dropped: string[] = [];
  const entries = Object.entries(labels).flatMap(([key, value]): [string, string][] => {
    if (key === groupingKey || own === zone) return [[key, value]];
    // Under a key that says nothing of zones, "a" may be a coincidence; "us-east-1a" is not.
    const isOwnZone = value === own && (namesZone.test(key) || /\w-.*\d/.test(value));
    if (isOwnZone || /^(topology|failure-domain)\..*\/zone$/.test(key)) return [[key, zone]];
    if (!/^topology\..*zone/.test(key)) return [[key, value]];
    dropped.push(key);
    return [];
  });
  return { labels: { ...Object.fromEntries(entries), [keys.zone]: zone }, dropped };
}
