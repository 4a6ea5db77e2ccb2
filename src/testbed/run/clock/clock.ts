import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../../../base/progress.js";
import type { Fields } from "../../../base/yaml.js";
import type { Config } from "../../../cloud/config/config.js";
import type { Input } from "../../../cloud/config/documents.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import type { ClockKind } from "../../record/events.js";

/** What a clock may need to know of a lab. */
export interface LabFacts {
  client: DirectClient;
  programs: { autoscaler?: unknown };
  /** Each flag that the autoscaler has, with its default. */
  autoscalerDefaults: Record<string, string>;
  config(): Promise<Config>;
  /** Gives up the start. */
  signal?: AbortSignal;
  /** For what runs in this process. */
  stopping: AbortSignal;
  progress: Progress;
}

/** Whether no pod waits, some do, or some have just lost their node and are yet to be cleared away. */
export type Outlook = "calm" | "waiting" | "clearing";

// A timer of more than 24 days would fire at once.
const longestTimerMs = 86_400_000;

/**
 * How time moves in a run, in simulated seconds: 0 until it starts, and fixed once it stops. This one is real time,
 * and the scaled and the skipping clock each replace a part of it.
 */
export class Clock {
  /** What divides the programs' timers. */
  readonly speed: number = 1;
  outlook: () => Outlook = () => "waiting";
  private started: { ms: number; realMs: number } | undefined;
  private stopped: { ms: number; realMs: number } | undefined;

  get kind(): ClockKind {
    return "real";
  }

  start(): void {
    this.started = { ms: this.labMs(), realMs: this.realMs() };
  }

  stop(): void {
    this.stopped ??= { ms: this.labMs(), realMs: this.realMs() };
  }

  /** Now, or at a time as from `wallMs`. */
  time(wallMs?: number): number {
    const now = this.labMs() + (wallMs === undefined ? 0 : wallMs - this.wallMs());
    const ms = Math.min(now, this.stopped?.ms ?? Infinity);
    return this.started ? Math.round((ms - this.started.ms) * this.speed * 1000) / 1e6 : 0;
  }

  /** What Date.now() gives in the cluster's programs. */
  wallMs(): number {
    return Date.now();
  }

  /** Moves that on to `ms`, and leaves the programs' timers as they are. Only a skipping clock can. */
  async advanceWall(_ms: number, _signal: AbortSignal): Promise<void> {}

  /** The machine's steady clock, without any pause that the programs' clock made too. */
  realMs(): number {
    return performance.now();
  }

  /** How long it has run, on the machine's clock. */
  realSeconds(): number {
    return this.started ? ((this.stopped?.realMs ?? this.realMs()) - this.started.realMs) / 1000 : 0;
  }

  async sleepUntil(time: number, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    while (this.time() < time)
      await this.sleep(Math.min(((time - this.time()) * 1000) / this.speed, longestTimerMs), signal);
  }

  /** Runs work that the next moment depends on, so no time may be skipped meanwhile. */
  holding<Result>(work: () => Promise<Result>): Promise<Result> {
    return work();
  }

  /** Gives the work up after `ms` of the programs' time. That does not pass while they are paused. */
  async within<Result>(ms: number, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const [done, late] = [new AbortController(), new AbortController()];
    this.sleep(ms, done.signal).then(
      () => late.abort(new Error(`no reply for ${ms} ms`)),
      () => {},
    );
    // With a reason, as making up an error is slow.
    return work(late.signal).finally(() => done.abort(true));
  }

  /** The client through which this process should reach the lab. */
  clientFor(client: DirectClient): DirectClient {
    return client;
  }

  /** Flags to put after those of a lab's component, which are `args`. */
  flagsFor(_component: string, _args: string[], _lab: LabFacts): string[] {
    return [];
  }

  /** The scheduler's configuration, as the lab should give it. Undefined for the stock one. */
  schedulerConfigFor(config: Fields | undefined): Fields | undefined {
    return config;
  }

  /** The provider's configuration, as the lab should hold it. */
  inputFor(input: Input): Input {
    return input;
  }

  /** A manifest or pod template, as it should be applied. */
  manifestFor(object: Fields): Fields {
    return object;
  }

  /** Once the control plane is up. */
  async prepare(_lab: LabFacts): Promise<void> {}

  /** Told of each process that the lab starts, at once. */
  join(_component: string, _child: ChildProcess): void {}

  /** Why it cannot do its work in the lab as that now is. */
  async obstacle(): Promise<string | undefined> {
    return undefined;
  }

  close(): void {}

  /** The programs' steady clock. */
  protected labMs(): number {
    return performance.now();
  }

  /** On the programs' clock. */
  protected sleep(ms: number, signal: AbortSignal): Promise<void> {
    return sleep(ms, undefined, { signal });
  }
}
