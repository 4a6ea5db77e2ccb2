import { plural, someOf } from "../../../base/wording.js";
import type { EventOf } from "../../record/events.js";
import type { PodLife } from "./tally.js";

export interface Decision {
  at: number;
  kind: EventOf<"decision">["kind"];
  group?: string;
  subject?: string;
  count?: number;
  /** Those of the pods that it was about. */
  workloads?: string[];
  reason: string;
  message: string;
}

/** A decision, with the pods that it was about. */
export interface Entry extends Decision {
  pods: Set<PodLife>;
  channels: Set<string>;
}

// How far apart, in real seconds, two channels may tell of one thing.
export const sameWithinSeconds = 30;

const ofOneNode = new Set<Decision["kind"]>(["scale-down", "failed-removal", "eviction"]);

/** Joins what the autoscaler's log, Events and status say into one entry per decision. */
export class Decisions {
  readonly entries: Entry[] = [];
  speed = 1;
  private readonly latest = new Map<string, Entry[]>();
  private readonly bySubject = new Map<string, Entry[]>();

  /** `pod` is the one that the event names, if it names one. */
  add(
    { at, channel, kind, group, subject, count, reason, message }: Omit<EventOf<"decision">, "type">,
    pod?: PodLife,
  ): void {
    const key = `${kind} ${kind === "scale-up" ? `${group} ${message}` : kind === "refusal" ? `${pod?.workload} ${message}` : ofOneNode.has(kind) ? subject : group}`;
    const recent = (this.latest.get(key) ?? []).filter(
      (each) => Math.abs(at - each.at) <= sameWithinSeconds * this.speed,
    );
    // A channel that repeats itself tells of a new decision, unless it speaks once per pod.
    let entry = pod ? recent.at(-1) : recent.find(({ channels }) => !channels.has(channel));
    if (!entry) {
      entry = { at, kind, group, subject, count, reason, message, pods: new Set(), channels: new Set() };
      this.entries.push(entry);
      this.latest.set(key, [...recent.slice(-20), entry]);
      for (const name of [!pod || kind === "eviction" ? subject : undefined, group && `group/${group}`])
        this.index(name, entry);
    }
    entry.at = Math.min(entry.at, at);
    if (!pod) return void entry.channels.add(channel);
    if (!entry.pods.has(pod)) this.index(`pod/${pod.id}`, entry);
    entry.pods.add(pod);
    entry.subject ??= subject;
  }

  about(subject: string): Entry[] {
    return this.bySubject.get(subject) ?? [];
  }

  /** In order of time, as result.json has them. */
  list(): Decision[] {
    const byGroup = this.entries.filter(({ kind, group }) => kind === "give-up" && group !== undefined);
    // The log gives instances up by group, and Events tell of some of the same ones by name.
    const isRepeat = ({ kind, group, at }: Entry): boolean =>
      kind === "give-up" &&
      group === undefined &&
      byGroup.some((each) => Math.abs(at - each.at) <= sameWithinSeconds * this.speed);
    const distinct = this.entries.filter((entry) => !isRepeat(entry));
    const described = distinct.map(({ pods, channels: _channels, ...decision }): Decision => {
      if (pods.size === 0) return decision;
      if (decision.kind !== "scale-up") decision.count = pods.size;
      // The autoscaler tells a pod of one scale-up in five minutes at most.
      return {
        ...decision,
        workloads: [...new Set([...pods].flatMap(({ workload }) => workload ?? []))],
        message: `${decision.message}, for ${decision.kind === "scale-up" ? "at least " : ""}${describePods([...pods])}`,
      };
    });
    return described.sort((a, b) => a.at - b.at);
  }

  private index(subject: string | undefined, entry: Entry): void {
    if (subject && !this.bySubject.get(subject)?.push(entry)) this.bySubject.set(subject, [entry]);
  }
}

function describePods(pods: PodLife[]): string {
  const workloads = [...new Set(pods.flatMap(({ workload }) => workload ?? []))];
  return `${plural(pods.length, "pod")}${workloads.length > 0 ? ` of ${someOf(workloads)}` : ""} (${someOf(
    pods.map(({ id }) => id),
    2,
  )})`;
}
