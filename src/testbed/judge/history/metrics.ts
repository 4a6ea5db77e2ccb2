import { sumOf } from "../../../base/sum.js";
import { counterNames } from "../../record/events.js";
import type { CounterName, EventOf, Source } from "../../record/events.js";
import { Level } from "./level.js";
import type { Span } from "./level.js";

/** A sample of the autoscaler's metrics, since which some loops had ended. */
export interface LoopSample {
  at: number;
  loops: number;
  /** How long those loops took together. */
  seconds: number;
  /** The slowest of them took at least this long. */
  slowest: number;
  /** The part of `seconds` that the provider took. */
  providerSeconds: number;
  /** The rest is about the whole time since the sample before. An earlier release did not read it. */
  cpuSeconds?: number;
  starvedSeconds?: number;
  functionSeconds?: Record<string, number>;
  memoryBytes?: number;
}

/** What the provider's and the autoscaler's Prometheus metrics have shown. */
export class Metrics {
  readonly counters = Object.fromEntries(counterNames.map((name) => [name, new Level()])) as Record<
    CounterName,
    Level
  >;
  readonly loopSamples: LoopSample[] = [];
  readonly firstSampleAt: Partial<Record<Source, number>> = {};
  /** Whether scale-down was in cooldown at the latest sample. */
  isInCooldown = false;

  /** How many loops have been left out so far. */
  readonly loopsLeftOut = new Level();
  /** It is 1 while loops are being left out. */
  readonly pausing = new Level();

  /** When the latest pause began. The autoscaler's last word was said just before it, or in a loop since. */
  pausedAt = 0;

  /** The provider's time since the latest loop sample, by the seconds into a loop from which it was spent. */
  private readonly loopWait = new Map<number, number>();

  /** Returns the age of something that the autoscaler says in every loop, without the latest pause in its loops. */
  ageOf(at: number, now: number): number {
    return now - at - this.pausing.area({ from: Math.max(at, this.pausedAt), to: now });
  }

  /** Returns how long the autoscaler could loop in the span, and so say anything. */
  loopingSeconds(span: Span): number {
    return span.to - span.from - this.pausing.area(span);
  }

  add(event: EventOf<"metrics">): void {
    const {
      at,
      source,
      values,
      isInCooldown,
      slowestLoopSeconds = 0,
      loopWait,
      functionSeconds,
      memoryBytes,
    } = event;
    this.firstSampleAt[source] ??= at;
    this.isInCooldown = isInCooldown ?? this.isInCooldown;
    for (const name of counterNames) this.counters[name].add(at, values[name] ?? 0);
    // An earlier provider does not say when its time was spent.
    for (const [from, wait] of Object.entries(loopWait ?? { 0: values.providerSeconds ?? 0 }))
      this.loopWait.set(Number(from), (this.loopWait.get(Number(from)) ?? 0) + wait);
    const { loops, loopSeconds: seconds = 0 } = values;
    if (!loops) return;
    const slowest = Math.max(seconds / loops, slowestLoopSeconds);
    const inLoops = sumOf(this.loopWait, ([from, wait]) =>
      Math.min(wait, loops * Math.max(0, slowest - from)),
    );
    this.loopWait.clear();
    this.loopSamples.push({
      at,
      loops,
      seconds,
      slowest,
      providerSeconds: Math.min(inLoops, seconds),
      cpuSeconds: values.autoscalerCpuSeconds,
      starvedSeconds: values.starvedSeconds,
      functionSeconds,
      memoryBytes,
    });
  }
}
