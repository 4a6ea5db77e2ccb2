import { compareVersions } from "../base/versions.js";
import { someOf } from "../base/wording.js";
import { keys } from "../cloud/config/keys.js";
import type { Flags } from "./flags.js";

const ratioFlags = [
  "max-allocatable-difference-ratio",
  "max-free-difference-ratio",
  "memory-difference-ratio",
];

/** In the source of 1.37, each cloud's provider applies the flags that loosen the comparison of groups, and externalgrpc does not. */
export const mayDropBalancingFlags = (version: string | undefined): boolean =>
  version !== undefined && compareVersions(version, "1.37") >= 0;

/** Says so if groups that its flags call similar may not be balanced. `labels` are those of each group's nodes. */
export function droppedBalancingFlags(
  { version, flags }: { version: string | undefined; flags: Flags },
  labels: Partial<Record<string, string>>[],
  partitions: string[],
): string | undefined {
  const isCompared = flags.isOn("balance-similar-node-groups") && flags.all("balancing-label").length === 0;
  if (!mayDropBalancingFlags(version) || !isCompared || labels.length < 2) return undefined;
  const differs = (key: string): boolean =>
    key === keys.partition ? partitions.length > 1 : new Set(labels.map((each) => each[key])).size > 1;
  const dropped = [
    ...flags
      .all("balancing-ignore-label")
      .flatMap((key) => (differs(key) ? `--balancing-ignore-label=${key}` : [])),
    ...ratioFlags.flatMap((name) => (flags.names.includes(name) ? `--${name}` : [])),
  ];
  return dropped.length > 0
    ? `with externalgrpc, autoscaler ${version} may disregard ${someOf(dropped)}, and then balances fewer groups than in a cloud; name what similar groups share with --balancing-label, or use 1.36`
    : undefined;
}
