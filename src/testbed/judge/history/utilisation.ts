import type { Flags } from "../../../autoscaler/flags.js";
import { compareVersions } from "../../../base/versions.js";
import type { GroupFacts } from "../../record/events.js";
import { optionsOf } from "./group-options.js";
import type { NodeLife } from "./tally.js";

/** How an autoscaler was set up. */
export interface Tuning {
  flags: Flags;
  version: string | undefined;
}

export const gpuOf = ({ allocatable }: NodeLife): string | undefined =>
  Object.keys(allocatable).find((name) => name.endsWith("/gpu") && allocatable[name]);

/** The resource of which so much is requested that the autoscaler does not try to drain the node. */
export function busyResourceOf(
  node: NodeLife,
  group: GroupFacts | undefined,
  { flags, version }: Tuning,
): { resource: string; share: number; threshold: number; flag: string } | undefined {
  const [gpu, options] = [gpuOf(node), optionsOf(group)];
  const flag = gpu ? "scale-down-gpu-utilization-threshold" : "scale-down-utilization-threshold";
  const threshold =
    (gpu ? options.scaleDownGpuUtilizationThreshold : options.scaleDownUtilizationThreshold) ??
    flags.number(flag);
  const ignoresDaemons = options.ignoreDaemonSetsUtilization ?? flags.isOn("ignore-daemonsets-utilization");
  for (const resource of gpu ? [gpu] : ["cpu", "memory"]) {
    const ignored = ignoresDaemons ? (node.daemonRequested[resource] ?? 0) : 0;
    const share = ((node.requested[resource] ?? 0) - ignored) / ((node.allocatable[resource] ?? 0) - ignored);
    // From 1.32 a node at the very threshold may go.
    const isBusy =
      Math.abs(share - threshold) < 1e-9
        ? version !== undefined && compareVersions(version, "1.32") < 0
        : share > threshold;
    if (isBusy) return { resource, share, threshold, flag };
  }
  return undefined;
}
