import { counterNames } from "../../record/events.js";
import type { CounterName, EventOf, Source } from "../../record/events.js";
import { Level } from "./level.js";

/** A sample of the autoscaler's metrics, since which some loops had ended. */
export interface LoopSample {
  at: number;
  loops: number;
  /** How long those loops took together. */
  seconds: number;
  /** How much of the run's time so far was not known to be idle. */
  busySeconds: number;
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

  add({ at, source, values, isInCooldown, busySeconds = at }: EventOf<"metrics">): void {
    this.firstSampleAt[source] ??= at;
    this.isInCooldown = isInCooldown ?? this.isInCooldown;
    for (const name of counterNames) this.counters[name].add(at, values[name] ?? 0);
    if (values.loops)
      this.loopSamples.push({ at, loops: values.loops, seconds: values.loopSeconds ?? 0, busySeconds });
  }
}
