import { minorOf } from "../base/versions.js";

/** The autoscaler releases that are supported: the last patch of each minor version. Each `.0` has known faults. */
export const autoscalerReleases = [
  "1.27.8",
  "1.28.7",
  "1.29.5",
  "1.30.7",
  "1.31.5",
  "1.32.7",
  "1.33.6",
  "1.34.5",
  "1.35.2",
  "1.36.1",
];

export function lastKnownPatch(minor: string): string | undefined {
  return autoscalerReleases.find((release) => minorOf(release) === minor);
}
