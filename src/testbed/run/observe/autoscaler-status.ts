import { parseStatus } from "../../../autoscaler/status.js";
import type { ConfigMap } from "../../../kube/config-maps.js";
import type { Recorder } from "./recorder.js";

/** Returns a function that takes the status ConfigMap, and reports what has changed in it. */
export function followStatus({ emit }: Recorder): (map: ConfigMap | undefined) => void {
  let lastText = "";
  let lastEmitted = "";
  let before: ReturnType<typeof parseStatus> = { isHalted: false, groups: [] };
  return (map) => {
    const text = map?.data?.status;
    if (typeof text !== "string") return;
    // Only its times and counts change from loop to loop, and parsing is slow.
    const gist = text.replace(/^.*time: .*$|\d+/gim, "");
    if (gist === lastText) return;
    lastText = gist;
    const status = parseStatus(text);
    const decision = { type: "decision", channel: "status" } as const;
    if (status.isHalted && !before.isHalted)
      emit({
        ...decision,
        kind: "halt",
        reason: "ClusterUnhealthy",
        message: "too many nodes are unready, so nothing is scaled",
      });
    const backingOff = new Set(before.groups.filter(({ backoff }) => backoff).map(({ name }) => name));
    for (const { name: group, backoff: reason } of status.groups)
      if (reason && !backingOff.has(group))
        emit({
          ...decision,
          kind: "backoff",
          group,
          reason,
          message: `${group} is not used for a while, after ${reason}`,
        });
    before = status;
    const troubled = status.groups.filter(({ isHealthy, backoff }) => !isHealthy || backoff);
    const groups = Object.fromEntries(
      troubled.map(({ name, isHealthy, backoff }) => [name, { isHealthy, backoff }]),
    );
    const emitted = JSON.stringify([status.isHalted, groups]);
    if (emitted !== lastEmitted) emit({ type: "status", isHalted: status.isHalted, groups });
    lastEmitted = emitted;
  };
}
