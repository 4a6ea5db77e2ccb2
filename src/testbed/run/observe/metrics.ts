import { messageOf } from "../../../base/errors.js";
import type { Recorder } from "./recorder.js";
import { shortestStallMs } from "./stalls.js";

export type MetricsSource = "provider" | "autoscaler";
export type Scrape = (signal: AbortSignal) => Promise<string>;

interface Reading {
  /** A series that the program always serves, and an error page does not. */
  proof: string;
  /** A series, and the name that its value is added to. */
  series: [RegExp, string][];
}

const readings: Record<MetricsSource, Reading> = {
  provider: {
    proof: "kwok_provider_config_valid",
    series: [
      [/^kwok_provider_launch_failures_total\{group="(.*)",code=.*/, "failedLaunches $1"],
      [/^kwok_provider_grpc_calls_total.*/, "providerCalls"],
      [/^kwok_provider_grpc_caller_wait_seconds_total/, "providerSeconds"],
      [/^kwok_provider_grpc_mishaps_total\{method="(.*)"\}/, "failure $1 failed, or was answered late"],
      [
        /^kwok_provider_api_errors_total\{code="(network|5\d\d)"\}/,
        "failure a request to the API server failed ($1)",
      ],
    ],
  },
  autoscaler: {
    proof: "cluster_autoscaler_last_activity",
    series: [
      [/^cluster_autoscaler_function_duration_seconds_count\{function="main"\}/, "loops"],
      [/^cluster_autoscaler_function_duration_seconds_sum\{function="main"\}/, "loopSeconds"],
      [/^cluster_autoscaler_scaled_up_nodes_total.*/, "scaledUpNodes"],
      [/^cluster_autoscaler_errors_total\{type="(.*)"\}/, "error $1"],
      [/^cluster_autoscaler_scale_down_in_cooldown/, "gauge cooldown"],
    ],
  },
};

// A server on a skipping clock would close a kept connection at no time that we can foresee.
const headers = { connection: "close", "accept-encoding": "identity" };

export async function fetchMetrics(url: string, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, { headers, signal }).catch((error: Error) => {
    throw new Error(`${url}: ${messageOf(error.cause ?? error)}`, { cause: error });
  });
  if (!response.ok) throw new Error(`${url}: HTTP ${response.status}`);
  return response.text();
}

/** One reading of a program's metrics. */
interface Sample {
  startTime: string | undefined;
  totals: Map<string, number>;
}

export const isMetricsOf = (source: MetricsSource, text: string): boolean =>
  text.includes(`\n${readings[source].proof}`);

function sampleOf(text: string, source: MetricsSource): Sample {
  const { proof, series } = readings[source];
  if (!isMetricsOf(source, text))
    throw new Error(`the reply has no ${proof}, so it is not the ${source}'s metrics`);
  const totals = new Map<string, number>();
  for (const [, name = "", value] of text.matchAll(/^((?:kwok_provider|cluster_autoscaler)_.*) (\S+)$/gm)) {
    const rule = series.find(([pattern]) => pattern.test(name));
    const key = rule && name.replace(...rule);
    if (key) totals.set(key, (totals.get(key) ?? 0) + Number(value));
  }
  return { startTime: /^process_start_time_seconds (.*)/m.exec(text)?.[1], totals };
}

/** The growth of each counter, also across a restart, and each gauge that has changed. */
function changesBetween(last: Sample | undefined, { startTime, totals }: Sample): [string, number][] {
  return [...totals].flatMap(([key, value]): [string, number][] => {
    const before = last?.totals.get(key);
    if (key.startsWith("gauge ")) return value === before ? [] : [[key, value]];
    const growth =
      last && (startTime !== last.startTime || value < (before ?? 0) ? value : value - (before ?? 0));
    return growth ? [[key, growth]] : [];
  });
}

const named = (prefix: string, changes: Iterable<[string, number]>): [string, number][] =>
  [...changes].flatMap(([key, value]) =>
    key.startsWith(prefix) && value > 0 ? [[key.slice(prefix.length), value]] : [],
  );

/**
 * Returns a function that scrapes once, and reports what has changed. It is false if it failed. With `pastFrom`, the
 * loops that had failed by the first scrape count too, as of a time after that.
 */
export function followMetrics(
  { emit, clock }: Pick<Recorder, "emit" | "clock">,
  source: MetricsSource,
  scrape: Scrape,
  pastFrom?: () => number,
): () => Promise<boolean> {
  let previous: Sample | undefined;
  let [isBlind, readAt] = [false, 0];

  function reportFailedLoops(errors: [type: string, count: number][], since: number): void {
    const count = errors.reduce((sum, [, each]) => sum + each, 0);
    if (count > 0) emit({ type: "failed-loops", count, errorTypes: errors.map(([type]) => type), since });
  }

  function report(sample: Sample): void {
    const changes = changesBetween(previous, sample);
    for (const [message] of named("failure ", changes))
      emit({ type: "failed-call", program: source, message, since: readAt });
    reportFailedLoops(named("error ", changes), readAt);
    if (!previous && pastFrom) reportFailedLoops(named("error ", sample.totals), pastFrom());
    if (source === "autoscaler" && previous && previous.startTime !== sample.startTime)
      emit({ type: "restart", since: readAt, toldBy: "metrics" });
    const values = Object.fromEntries(changes.filter(([key]) => !/^(failure|error) /.test(key)));
    if (isBlind) emit({ type: "gap-end", source });
    if (!previous || Object.keys(values).length > 0)
      emit({ type: "metrics", source, values, busySeconds: Number(clock.busySeconds().toFixed(3)) });
  }

  return async () => {
    const [isFirst, since, askedMs] = [!previous, clock.time(), clock.realMs()];
    try {
      const sample = sampleOf(await clock.within(10_000, scrape), source);
      report(sample);
      previous = sample;
      readAt = since;
      isBlind = false;
    } catch (error) {
      if (!isBlind) emit({ type: "gap", source, reason: messageOf(error), since });
      isBlind = true;
    }
    // A program that has gone refuses at once. One that hangs is frozen, or starved.
    if (!isFirst && clock.realMs() - askedMs > 3 * shortestStallMs)
      emit({ type: "stall", program: source, since });
    return !isBlind;
  };
}
