import type { AutoscalingOptions } from "../config/simulation.js";
import type { Decoded, Encodable } from "./schema.js";

type Defaults = Decoded<"Options"> | null;

/** The autoscaler takes returned options whole, so overrides go on top of its defaults, in both generations' fields. */
export function overrideOptions(defaults: Defaults, overrides: AutoscalingOptions): Encodable<"Options"> {
  const duration = (
    overrideMs: number | undefined,
    current: Decoded<"Time"> | null | undefined,
    old: Decoded<"OldDuration"> | null | undefined,
  ): [Encodable<"Time">, Encodable<"OldDuration">] => {
    const defaultNs = current ? current.seconds * 1e9 + current.nanos : (old?.nanoseconds ?? 0);
    const nanoseconds = overrideMs === undefined ? defaultNs : Math.round(overrideMs * 1e6);
    return [{ seconds: Math.trunc(nanoseconds / 1e9), nanos: nanoseconds % 1e9 }, { nanoseconds }];
  };
  const [unneededTime, oldUnneededTime] = duration(
    overrides.scaleDownUnneededTime,
    defaults?.unneededTime,
    defaults?.oldUnneededTime,
  );
  const [unreadyTime, oldUnreadyTime] = duration(
    overrides.scaleDownUnreadyTime,
    defaults?.unreadyTime,
    defaults?.oldUnreadyTime,
  );
  const [provisionTime, oldProvisionTime] = duration(
    overrides.maxNodeProvisionTime,
    defaults?.provisionTime,
    defaults?.oldProvisionTime,
  );
  return {
    utilizationThreshold: overrides.scaleDownUtilizationThreshold ?? defaults?.utilizationThreshold,
    gpuUtilizationThreshold: overrides.scaleDownGpuUtilizationThreshold ?? defaults?.gpuUtilizationThreshold,
    zeroOrMaxNodeScaling: overrides.zeroOrMaxNodeScaling ?? defaults?.zeroOrMaxNodeScaling,
    ignoreDaemonSetsUtilization:
      overrides.ignoreDaemonSetsUtilization ?? defaults?.ignoreDaemonSetsUtilization,
    unneededTime,
    oldUnneededTime,
    unreadyTime,
    oldUnreadyTime,
    provisionTime,
    oldProvisionTime,
  };
}
