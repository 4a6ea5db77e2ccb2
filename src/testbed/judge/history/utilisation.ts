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

/** A resource of which so much is requested that the autoscaler does not try to drain the node. */
export interface Busy {
  resource: string;
  share: number;
  threshold: number;
  /** The flag that sets the threshold. */
  flag: string;
  /** Set if the node would be underused with --ignore-daemonsets-utilization. */
  shareWithoutDaemons?: number;
  /** DaemonSets alone are over the threshold, and the other pods alone are not. */
  isByDaemons?: boolean;
}

export function busyResourceOf(
  node: NodeLife,
  group: GroupFacts | undefined,
  { flags, version }: Tuning,
): Busy | undefined {
  const { requested, daemonRequested, allocatable } = node;
  const gpu = gpuOf(node);
  const options = optionsOf(group);
  const flag = gpu ? "scale-down-gpu-utilization-threshold" : "scale-down-utilization-threshold";
  const threshold =
    (gpu ? options.scaleDownGpuUtilizationThreshold : options.scaleDownUtilizationThreshold) ??
    flags.number(flag);
  // From 1.32 a node at the very threshold may go.
  const isOver = (share: number): boolean =>
    Math.abs(share - threshold) < 1e-9
      ? version !== undefined && compareVersions(version, "1.32") < 0
      : share > threshold;
  const shareOf = (resource: string, ignored: Record<string, number> = {}, asked = requested): number =>
    ((asked[resource] ?? 0) - (ignored[resource] ?? 0)) /
    ((allocatable[resource] ?? 0) - (ignored[resource] ?? 0));
  const ignoresDaemons = options.ignoreDaemonSetsUtilization ?? flags.isOn("ignore-daemonsets-utilization");
  const ignored = ignoresDaemons ? daemonRequested : {};
  const resources = gpu ? [gpu] : ["cpu", "memory"];
  const over = resources.find((each) => isOver(shareOf(each, ignored)));
  if (!over) return undefined;
  if (resources.some((each) => isOver(shareOf(each, daemonRequested))))
    return { resource: over, share: shareOf(over, ignored), threshold, flag };
  const filled = resources.find((each) => isOver(shareOf(each, {}, daemonRequested)));
  const resource = filled ?? over;
  return {
    resource,
    share: shareOf(resource),
    threshold,
    flag,
    shareWithoutDaemons: shareOf(resource, daemonRequested),
    isByDaemons: filled !== undefined,
  };
}
