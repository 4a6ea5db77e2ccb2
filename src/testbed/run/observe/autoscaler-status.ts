import { parse } from "yaml";
import { getConfigMap } from "../../../kube/config-maps.js";
import type { ObjectRef } from "../../../kube/config-maps.js";
import type { Sight } from "./sight.js";

export interface GroupStatus {
  name: string;
  isHealthy: boolean;
  /** The error that it is backing off from. */
  backoff?: string;
  minSize?: number;
  maxSize?: number;
}

interface Written {
  clusterWide?: { health?: { status?: string } };
  nodeGroups?: {
    name: string;
    health?: { status?: string; minSize?: number; maxSize?: number };
    scaleUp?: { status?: string; backoffInfo?: { errorCode?: string } };
  }[];
}

/** The text of the status ConfigMap: free text up to autoscaler 1.29, and YAML from 1.30. */
export function parseStatus(text: string): { isHalted: boolean; groups: GroupStatus[] } {
  if (text.startsWith("Cluster-autoscaler status at")) {
    const [clusterWide = "", ...sections] = text.split(/^ +Name: +/m);
    const size = (section: string, key: string): number | undefined => {
      const digits = new RegExp(`${key}=(\\d+)`).exec(section)?.[1];
      return digits === undefined ? undefined : Number(digits);
    };
    const groups = sections.map((section) => ({
      name: section.split("\n")[0]?.trim() ?? "",
      isHealthy: !/Health: +Unhealthy/.test(section),
      backoff: /ScaleUp: +Backoff/.test(section) ? "a failed scale-up" : undefined,
      minSize: size(section, "minSize"),
      maxSize: size(section, "maxSize"),
    }));
    return { isHalted: /Health: +Unhealthy/.test(clusterWide), groups };
  }
  const { clusterWide, nodeGroups } = (parse(text, { logLevel: "silent" }) ?? {}) as Written;
  return {
    isHalted: clusterWide?.health?.status === "Unhealthy",
    groups: (nodeGroups ?? []).map(({ name, health, scaleUp }) => ({
      name: String(name),
      isHealthy: health?.status !== "Unhealthy",
      backoff:
        scaleUp?.status === "Backoff" ? scaleUp.backoffInfo?.errorCode || "a failed scale-up" : undefined,
      minSize: health?.minSize,
      maxSize: health?.maxSize,
    })),
  };
}

/** Returns a function that reads the status ConfigMap, and reports what has changed in it. */
export function followStatus({ client, emit }: Sight, ref: ObjectRef): () => Promise<void> {
  let [lastText, lastEmitted] = ["", ""];
  let before: ReturnType<typeof parseStatus> = { isHalted: false, groups: [] };
  return async () => {
    const text = (await getConfigMap(client, ref, { timeoutMs: 5000 }))?.data?.status;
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
