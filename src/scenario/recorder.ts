import { keys } from "../config/keys.js";
import { isReady } from "../config/node.js";
import type { KubeNode } from "../config/node.js";
import { parseAmounts } from "../config/quantity.js";
import { groupNamedBy } from "../fleet/ownership.js";
import { effectiveRequests } from "../fleet/pod-requests.js";
import type { Pod } from "../kube/pod.js";
import { keyOf } from "../kube/watch.js";

interface Size {
  cpu: number;
  memory: number;
}

interface NodeRecord extends Size {
  group: string;
  pricePerHour: number;
  isReady: boolean;
  isNoticed: boolean;
}

interface PodRecord extends Size {
  uid: string | undefined;
  /** Absent for a DaemonSet's pod, which follows a node and never waits for one. */
  wait: { from: number; until?: number; wasBound: boolean } | undefined;
  nodeName: string | undefined;
  isRunning: boolean;
  isEnded: boolean;
}

const sizeOf = (amounts: Map<string, number>): Size => ({
  cpu: amounts.get("cpu") ?? 0,
  memory: amounts.get("memory") ?? 0,
});

/** Turns watch events about the provider's nodes and the run's pods into series and running totals. No I/O. */
export class Recorder {
  readonly nodes = new Map<string, NodeRecord>();
  readonly pods = new Map<string, PodRecord>();
  readonly waits: NonNullable<PodRecord["wait"]>[] = [];
  /** The node counts after each change. */
  readonly history: { at: number; nodes: number; ready: number }[] = [];
  /** Sums over time, in seconds. */
  readonly totals = { nodes: 0, pricePerHour: 0, cpu: 0, memory: 0, usedCpu: 0, usedMemory: 0 };
  interruptions = 0;
  private readonly levels = { ...this.totals };
  private readonly usedByNode = new Map<string, Size>();
  private readonly now: () => number;
  private readyCount = 0;
  private advancedAt = 0;

  /** `now` gives seconds since the run began, and 0 before that. */
  constructor(now: () => number) {
    this.now = now;
  }

  /** Brings the totals up to the present. */
  advance(): number {
    const at = this.now();
    for (const key of Object.keys(this.totals) as (keyof Recorder["totals"])[])
      this.totals[key] += this.levels[key] * (at - this.advancedAt);
    return (this.advancedAt = at);
  }

  upsertNode(node: KubeNode): void {
    const { name, annotations } = node.metadata;
    const isNoticed = node.spec?.taints?.some(({ key }) => key === keys.noticeTaint) ?? false;
    if (isNoticed && !this.nodes.get(name)?.isNoticed) this.interruptions++;
    const details = {
      group: groupNamedBy(node) ?? "",
      pricePerHour: Number(annotations?.[keys.price]) || 0,
      isReady: isReady(node),
      isNoticed,
    };
    this.setNode(name, { ...details, ...sizeOf(parseAmounts(node.status?.allocatable)) });
  }

  setNode(name: string, next: NodeRecord | undefined): void {
    const at = this.advance();
    const used = this.usedByNode.get(name);
    for (const [node, sign] of [
      [this.nodes.get(name), -1],
      [next, 1],
    ] as const) {
      if (!node) continue;
      this.levels.nodes += sign;
      this.levels.pricePerHour += sign * node.pricePerHour;
      this.levels.cpu += sign * node.cpu;
      this.levels.memory += sign * node.memory;
      this.levels.usedCpu += sign * (used?.cpu ?? 0);
      this.levels.usedMemory += sign * (used?.memory ?? 0);
      this.readyCount += node.isReady ? sign : 0;
    }
    if (next) this.nodes.set(name, next);
    else this.nodes.delete(name);
    const last = this.history.at(-1);
    if (last?.nodes !== this.nodes.size || last.ready !== this.readyCount)
      this.history.push({ at, nodes: this.nodes.size, ready: this.readyCount });
  }

  upsertPod(pod: Pod): void {
    const { metadata, spec, status } = pod;
    const key = keyOf(metadata);
    if (this.pods.get(key)?.uid !== metadata.uid) this.removePod(key);
    const at = this.advance();
    let record = this.pods.get(key);
    if (!record) {
      const isDaemon = metadata.ownerReferences?.some(({ kind }) => kind === "DaemonSet");
      const wait = isDaemon ? undefined : { from: at, wasBound: false };
      record = {
        uid: metadata.uid,
        wait,
        nodeName: undefined,
        isRunning: false,
        isEnded: false,
        ...sizeOf(effectiveRequests(spec)),
      };
      this.pods.set(key, record);
      if (wait) this.waits.push(wait);
    }
    this.use(record, -1);
    record.nodeName = spec.nodeName;
    record.isEnded = status?.phase === "Succeeded" || status?.phase === "Failed";
    record.isRunning = status?.phase === "Running";
    this.use(record, 1);
    if (record.wait && spec.nodeName && !record.wait.wasBound)
      Object.assign(record.wait, { until: at, wasBound: true });
  }

  removePod(key: string): void {
    const record = this.pods.get(key);
    if (!record) return;
    const at = this.advance();
    this.use(record, -1);
    if (record.wait) record.wait.until ??= at;
    this.pods.delete(key);
  }

  countPods(): { pendingPods: number; boundPods: number; runningPods: number } {
    const counts = { pendingPods: 0, boundPods: 0, runningPods: 0 };
    for (const { wait, nodeName, isRunning, isEnded } of this.pods.values()) {
      if (!wait || isEnded) continue;
      counts[nodeName ? "boundPods" : "pendingPods"]++;
      if (isRunning) counts.runningPods++;
    }
    return counts;
  }

  countNodes(group?: string): { nodes: number; readyNodes: number } {
    const members = [...this.nodes.values()].filter((node) => node.group === (group ?? node.group));
    return { nodes: members.length, readyNodes: members.filter((node) => node.isReady).length };
  }

  private use({ nodeName, isEnded, cpu, memory }: PodRecord, sign: 1 | -1): void {
    if (!nodeName || isEnded) return;
    const used = this.usedByNode.get(nodeName) ?? { cpu: 0, memory: 0 };
    this.usedByNode.set(nodeName, { cpu: used.cpu + sign * cpu, memory: used.memory + sign * memory });
    if (!this.nodes.has(nodeName)) return;
    this.levels.usedCpu += sign * cpu;
    this.levels.usedMemory += sign * memory;
  }
}
