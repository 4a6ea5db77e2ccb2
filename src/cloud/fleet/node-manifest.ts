import { taintId } from "../../kube/node.js";
import type { Condition, KubeNode, StringMap, Taint } from "../../kube/node.js";
import type { GroupSpec } from "../config/groups.js";
import { keys } from "../config/keys.js";
import { providerIdOf } from "./instance.js";
import { formatLateResources, withoutLate } from "./late-resources.js";
import type { LateResource } from "./late-resources.js";

export interface NodeIdentity {
  name: string;
  owner: string;
  partition: string;
}

export interface NodeStart {
  now: number;
  registerReady: boolean;
  pricePerHour: number;
  /** When it was asked for, if it took time to boot. */
  launchedAt?: number;
  /** Keeps the node from kwok until then; Infinity for good. */
  readyAt?: number;
  /** Each replaces the template's taint of the same id, if it has one. */
  startupTaints?: { taint: Taint; liftAt: number }[];
  lateResources?: LateResource[];
  unequipped?: boolean;
}

/** Kept on the node, so that a restart lifts its taints on time. */
export function formatLiftTimes(times: Record<string, number>): string | null {
  return (
    Object.entries(times)
      .map(([id, at]) => `${id}=${new Date(at).toISOString()}`)
      .join(",") || null
  );
}

export function parseLiftTimes(text: string | undefined): Record<string, number> | undefined {
  if (!text) return undefined;
  return Object.fromEntries(
    text
      .split(",")
      .map((entry) => entry.split("="))
      .map(([id = "", at = ""]) => [id, Date.parse(at) || 0]),
  );
}

export function conditionsAt(now: number, ready: boolean): Condition[] {
  const time = new Date(now).toISOString().replace(/\.\d+/, "");
  const condition = (type: string, status: string, reason: string): Condition => ({
    type,
    status,
    reason,
    lastHeartbeatTime: time,
    lastTransitionTime: time,
  });
  return [
    condition("MemoryPressure", "False", "KubeletHasSufficientMemory"),
    condition("DiskPressure", "False", "KubeletHasNoDiskPressure"),
    condition("PIDPressure", "False", "KubeletHasSufficientPID"),
    ready ? condition("Ready", "True", "KubeletReady") : condition("Ready", "False", "KubeletNotReady"),
  ];
}

export function identityLabels({ name, owner }: NodeIdentity): StringMap {
  return { [keys.hostname]: name, [keys.kwok]: "fake", [keys.owner]: owner };
}

/** What hands a node to kwok. With leases on, kwok 0.7 takes a node late only if a label brings it into view. */
export function kwokMarks({ partition }: NodeIdentity): { labels: StringMap; annotations: StringMap } {
  return { labels: { [keys.partition]: partition }, annotations: { [keys.kwok]: "fake" } };
}

export function nodeManifest(
  { id, template }: Pick<GroupSpec, "id" | "template">,
  identity: NodeIdentity,
  start: NodeStart,
): KubeNode {
  const { name } = identity;
  const { now, readyAt, startupTaints = [], lateResources = [] } = start;
  const late = formatLateResources(lateResources);
  const liftAt = Object.fromEntries(startupTaints.map((each) => [taintId(each.taint), each.liftAt]));
  const liftTimes = formatLiftTimes(liftAt);
  const taints = [
    ...template.taints.filter((taint) => !(taintId(taint) in liftAt)),
    ...startupTaints.map(({ taint }) => taint),
  ];
  const isHeld = readyAt !== undefined;
  const ready = !isHeld && (template.ready || start.registerReady);
  const marks = isHeld
    ? {
        labels: {},
        annotations: { [keys.readyAt]: readyAt === Infinity ? "never" : new Date(readyAt).toISOString() },
      }
    : kwokMarks(identity);
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name,
      labels: { ...template.labels, ...identityLabels(identity), ...marks.labels },
      annotations: {
        ...template.annotations,
        ...marks.annotations,
        ...(liftTimes && { [keys.liftAt]: liftTimes }),
        ...(late && { [keys.lateResources]: late }),
        ...(start.launchedAt && { [keys.launchedAt]: new Date(start.launchedAt).toISOString() }),
        ...(start.unequipped && { [keys.unequipped]: "true" }),
        [keys.group]: id,
        [keys.metricsPath]: `/metrics/nodes/${name}/metrics/resource`,
        [keys.price]: String(Number(start.pricePerHour.toPrecision(12))),
      },
    },
    spec: { providerID: providerIdOf(name), taints },
    status: {
      ...template.status,
      capacity: withoutLate(template.status.capacity, lateResources),
      allocatable: withoutLate(template.status.allocatable, lateResources),
      phase: ready ? "Running" : undefined,
      conditions: ready || isHeld ? conditionsAt(now, ready) : undefined,
    },
  };
}
