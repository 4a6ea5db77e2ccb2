import type { LogRecord } from "../../../autoscaler/log-record.js";
import { parseDuration } from "../../../base/duration.js";
import type { Pod } from "../../../kube/pod.js";
import { keyOf } from "../../../kube/watch.js";
import type { History } from "../../judge/history/history.js";
import type { RunEvent } from "../../record/events.js";
import { LoopReader } from "./loop-reader.js";
import type { Loop } from "./loop-reader.js";
import { durationsOf, Timers } from "./timers.js";
import type { Cause } from "./timers.js";
import { isRemovingNodes, isUnderWay } from "./under-way.js";

/** Our times of a loop and the autoscaler's own differ by less than this. */
export const slackSeconds = 0.1;
/** A new pod with a GPU waits 30 s for others, and a run takes a group's refusal as lasting after 25 s. */
const newPodSeconds = 60;
const delayAnnotation = "cluster-autoscaler.kubernetes.io/pod-scale-up-delay";
/** A new autoscaler takes its last scale-up, scale-down and failure to have been this long ago. */
const longAgoSeconds = 3600;

function causeOf(event: RunEvent): Cause | undefined {
  if (event.type === "node-gone") return "scale-down";
  if (event.type === "autoscaler-error" || event.type === "failed-loops") return "error";
  if (event.type !== "decision") return undefined;
  if (event.kind === "failed-removal") return "error";
  return event.kind === "scale-up" || event.kind === "scale-down" ? event.kind : undefined;
}

/** Follows the autoscaler, to tell for how long its loops can decide nothing. */
export class Forecast {
  reader = new LoopReader();
  last: Loop | undefined;
  /** The ways in which the autoscaler has decided to scale since its last loop ended. */
  scaled: Cause[] = [];
  private readonly history: History;
  private readonly timers = new Timers();
  /** What has started a timer since the last loop ended. */
  private readonly causes = new Set<Cause>();
  /** By a pod without a node, when it is old enough for the autoscaler to have done all that it will for it. */
  private readonly newPods = new Map<string, number>();
  /** When the lab first rested after its latest change. A loop that began later has seen that change. */
  private knownAt = Infinity;
  /** When the instances last changed, if the autoscaler has not listed them since. */
  private instancesChangedAt: number | undefined;

  constructor(history: History) {
    this.history = history;
  }

  get scanSeconds(): number {
    return this.history.tuning.flags.seconds("scan-interval");
  }

  /** The timers stay, as some go by timestamps in the cluster, which outlive the process. */
  seeRestart(): void {
    this.reader = new LoopReader();
    this.last = undefined;
  }

  seeChange(): void {
    this.knownAt = Infinity;
  }

  seeRest(at: number): void {
    this.knownAt = Math.min(this.knownAt, at);
  }

  seeRecord(record: LogRecord, at: number): void {
    if (this.reader.read(record, at) !== "refresh" || this.instancesChangedAt === undefined) return;
    // The list may now differ from the one that the last loop read.
    this.seeChange();
    if (this.instancesChangedAt < at - 1) this.instancesChangedAt = undefined;
  }

  /** Takes the status that a loop wrote as it ended. That loop was due no earlier than `resumedAt`. */
  seeStatus(status: string, at: number, resumedAt: number): Loop {
    const { timers, last, scanSeconds } = this;
    const loop = this.reader.end(status, Math.max((last?.to ?? Infinity) + scanSeconds, resumedAt), at);
    // A group's own delay after a scale-down starts when the provider answers, at any time while the node is tainted.
    if (isRemovingNodes(this.history)) this.causes.add("scale-down");
    // An Event may come only after the end of the loop that it tells of.
    const acted = { from: loop.isRepeat ? (last?.from ?? loop.from) : loop.from, to: at };
    for (const cause of this.causes) timers.start(cause, acted);
    this.causes.clear();
    this.scaled = [];
    if (loop.hasNews) timers.start("news", loop);
    if (!last) {
      // The first loops may have been over before the run began to look.
      const from = at - 2 * scanSeconds - 5;
      timers.start("news", { from, to: at });
      for (const cause of ["scale-up", "scale-down", "error"] as const)
        timers.start(cause, { from: from - longAgoSeconds, to: at + scanSeconds - longAgoSeconds });
    }
    timers.forgetEnded(durationsOf(this.history), loop.from - slackSeconds);
    for (const [id, oldAt] of this.newPods) if (oldAt < loop.from) this.newPods.delete(id);
    this.last = loop;
    return loop;
  }

  seeUnscheduled({ metadata }: Pod, bornAt: number): void {
    const ownDelay = (parseDuration(metadata.annotations?.[delayAnnotation] ?? "") ?? 0) / 1000;
    const delay = Math.max(ownDelay, this.history.tuning.flags.seconds("new-pod-scale-up-delay"));
    this.newPods.set(keyOf(metadata), bornAt + delay + newPodSeconds);
  }

  /** Takes an event that the history has just taken. */
  seeEvent(event: RunEvent): void {
    const { nodes, pods } = this.history.cluster;
    const cause = causeOf(event);
    if (cause) this.causes.add(cause);
    if (event.type === "decision" && cause?.startsWith("scale-")) this.scaled.push(cause);
    // Timestamps are cut to whole seconds.
    const stamp = { from: event.at - 1, to: event.at };
    if (event.type === "node-state" && nodes.get(event.name)?.readyAt === event.at)
      this.timers.start("node-ready", stamp);
    if (event.type === "pod" && event.id.startsWith("kube-system/") && !pods.get(event.id)?.isDaemon)
      this.timers.start("system-pod", stamp);
    if (event.type === "node" || event.type === "node-gone" || event.type === "instances")
      this.instancesChangedAt = event.at;
  }

  /** Whether the last loop came by the scan's timer, knew of every change, and only repeated the loop before it. */
  get isIdle(): boolean {
    const { last } = this;
    return (
      last?.isRepeat === true &&
      !last.gist.isBusy &&
      last.to > last.dueAt - slackSeconds &&
      this.knownAt <= last.dueAt &&
      this.causes.size === 0
    );
  }

  /** Returns the earliest time at which a loop may decide something if nothing changes. Call it while `isIdle`. */
  nextDecisionAt({ gist, dueAt }: Loop): number {
    const { history } = this;
    const isWaiting = (id: string): boolean => {
      const pod = history.cluster.pods.get(id);
      return pod !== undefined && !pod.node && pod.endedAt === undefined;
    };
    if (isUnderWay(history) || [...this.newPods.keys()].some(isWaiting)) return -Infinity;
    return this.timers.nextEnd(durationsOf(history, gist), dueAt - slackSeconds) - slackSeconds;
  }
}
