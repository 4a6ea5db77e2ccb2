import { messageOf } from "../../../base/errors.js";
import type { EventOf } from "../../record/events.js";
import { Sample } from "./metrics-sample.js";
import type { Recorder } from "./recorder.js";
import { shortestStallMs } from "./stalls.js";

export type MetricsSource = "provider" | "autoscaler";
export type Scrape = (signal: AbortSignal) => Promise<string>;

/** A metric that the program always serves, and an error page does not. */
const proofs: Record<MetricsSource, string> = {
  provider: "kwok_provider_config_valid",
  autoscaler: "cluster_autoscaler_last_activity",
};

const metrics = {
  launchFailures: "kwok_provider_launch_failures_total",
  calls: "kwok_provider_grpc_calls_total",
  callerWait: "kwok_provider_grpc_caller_wait_seconds_total",
  loopWait: "kwok_provider_grpc_loop_wait_seconds_total",
  mishaps: "kwok_provider_grpc_mishaps_total",
  apiErrors: "kwok_provider_api_errors_total",
  functionCount: "cluster_autoscaler_function_duration_seconds_count",
  functionSeconds: "cluster_autoscaler_function_duration_seconds_sum",
  functionBuckets: "cluster_autoscaler_function_duration_seconds_bucket",
  scaledUpNodes: "cluster_autoscaler_scaled_up_nodes_total",
  errors: "cluster_autoscaler_errors_total",
  cooldown: "cluster_autoscaler_scale_down_in_cooldown",
  cpuSeconds: "process_cpu_seconds_total",
  memoryBytes: "process_resident_memory_bytes",
  startTime: "process_start_time_seconds",
};

export const isMetricsOf = (source: MetricsSource, text: string): boolean =>
  text.includes(`\n${proofs[source]}`);

/** A counter that has not grown is undefined, and so takes no room in the log. */
function countersIn(growth: Sample): EventOf<"metrics">["values"] {
  const ofLoops = (metric: string): number | undefined => growth.where("function", "main").sum(metric);
  return {
    loops: ofLoops(metrics.functionCount),
    loopSeconds: ofLoops(metrics.functionSeconds),
    scaledUpNodes: growth.sum(metrics.scaledUpNodes),
    providerCalls: growth.sum(metrics.calls),
    providerSeconds: growth.sum(metrics.callerWait),
  };
}

/** Returns the highest bound of a bucket that some of the loops have outlasted. */
function slowestLoopIn(growth: Sample, loops = 0): number | undefined {
  const buckets = [...growth.where("function", "main").by(metrics.functionBuckets, "le")];
  const outlasted = buckets.filter(([, count]) => count < loops).map(([bound]) => Number(bound));
  return outlasted.length > 0 ? Number(Math.max(...outlasted).toPrecision(3)) : undefined;
}

const rounded = (amounts: Iterable<[string, number]>): Record<string, number> =>
  Object.fromEntries([...amounts].map(([key, amount]) => [key, Number(amount.toPrecision(5))]));

/** The whole loop, and the sleep before it. */
const noParts = ["main", "loopWait"];

/** Returns what only a sample of the autoscaler's tells, and only if a loop has ended. */
const partsIn = (
  sample: Sample,
  growth: Sample,
): Pick<EventOf<"metrics">, "functionSeconds" | "memoryBytes"> => ({
  functionSeconds: rounded(
    [...growth.by(metrics.functionSeconds, "function")].filter(([name]) => !noParts.includes(name)),
  ),
  memoryBytes: sample.sum(metrics.memoryBytes),
});

const failedCallsIn = (growth: Sample): string[] => [
  ...[...growth.by(metrics.mishaps, "method").keys()].map(
    (method) => `${method} failed, or was answered late`,
  ),
  ...[...growth.by(metrics.apiErrors, "code").keys()]
    .filter((code) => /^(network|5\d\d)$/.test(code))
    .map((code) => `a request to the API server failed (${code})`),
];

interface FollowOptions {
  /** With this, the loops that had failed by the first scrape count too, as of a time after that. */
  pastFrom?: () => number;
  /** Counts since its last call. */
  starvedSeconds?: () => number;
  /** Is told of each sample in which a loop had ended. */
  onLoop?: () => void;
}

/** Returns a function that scrapes once, and reports what has changed. That resolves to false if the scrape failed. */
export function followMetrics(
  { emit, clock }: Pick<Recorder, "emit" | "clock">,
  source: MetricsSource,
  scrape: Scrape,
  { pastFrom, starvedSeconds, onLoop }: FollowOptions = {},
): () => Promise<boolean> {
  let previous: Sample | undefined;
  let isBlind = false;
  let readAt = 0;
  /** The sample that last showed the end of a loop. What the autoscaler spends after it goes to the next loop. */
  let atLoopEnd: Sample | undefined;

  function reportFailedLoops(sample: Sample, since: number): void {
    const errorTypes = [...sample.by(metrics.errors, "type").keys()];
    const count = sample.sum(metrics.errors);
    if (count) emit({ type: "failed-loops", count, errorTypes, since });
  }

  function report(sample: Sample): void {
    const isRestarted =
      previous !== undefined && previous.sum(metrics.startTime) !== sample.sum(metrics.startTime);
    const growth = isRestarted ? sample : sample.since(previous ?? sample);
    for (const message of failedCallsIn(growth))
      emit({ type: "failed-call", program: source, message, since: readAt });
    reportFailedLoops(growth, readAt);
    if (!previous && pastFrom) reportFailedLoops(sample, pastFrom());
    if (source === "autoscaler" && isRestarted) emit({ type: "restart", since: readAt, toldBy: "metrics" });
    if (isBlind) emit({ type: "gap-end", source });

    const values = countersIn(growth);
    if (isRestarted) atLoopEnd = undefined;
    const spent = values.loops ? sample.since(atLoopEnd) : undefined;
    if (spent || !previous) atLoopEnd = sample;
    const starved = spent || !previous ? starvedSeconds?.() : undefined;
    if (spent) onLoop?.();
    const launches = growth.by(metrics.launchFailures, "group");
    const cooldown = sample.sum(metrics.cooldown);
    const isCooldownNew = cooldown !== previous?.sum(metrics.cooldown);
    if (previous && !isCooldownNew && launches.size === 0 && !Object.values(values).some(Boolean)) return;
    emit({
      type: "metrics",
      source,
      values: spent
        ? { ...values, autoscalerCpuSeconds: spent.sum(metrics.cpuSeconds), starvedSeconds: starved }
        : values,
      ...(spent && partsIn(sample, spent)),
      failedLaunches: launches.size > 0 ? Object.fromEntries(launches) : undefined,
      isInCooldown: isCooldownNew ? cooldown !== undefined : undefined,
      slowestLoopSeconds: slowestLoopIn(growth, values.loops),
      loopWait: sample.sum(metrics.loopWait) ? rounded(growth.by(metrics.loopWait, "from")) : undefined,
    });
  }

  return async () => {
    const isFirst = !previous;
    const since = clock.time();
    const askedMs = clock.realMs();
    try {
      const text = await clock.within(10_000, scrape);
      if (!isMetricsOf(source, text))
        throw new Error(`the reply has no ${proofs[source]}, so it is not the ${source}'s metrics`);
      const sample = Sample.parse(text, Object.values(metrics));
      report(sample);
      previous = sample;
      readAt = since;
      isBlind = false;
    } catch (error) {
      if (!isBlind) emit({ type: "gap", source, reason: messageOf(error), since });
      isBlind = true;
    }
    // A program that has gone refuses at once. A program that hangs is frozen, or starved.
    if (!isFirst && clock.realMs() - askedMs > 3 * shortestStallMs)
      emit({ type: "stall", program: source, since });
    return !isBlind;
  };
}
