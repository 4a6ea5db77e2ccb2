import { messageOf } from "../../../base/errors.js";
import type { Sight } from "./sight.js";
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

/** Returns a function that scrapes once, and reports how the counters grew, across restarts of the program. It is false if it failed. */
export function followMetrics(
  { emit, clock }: Pick<Sight, "emit" | "clock">,
  source: MetricsSource,
  scrape: Scrape,
): () => Promise<boolean> {
  const { proof, series } = readings[source];
  let previous: { startTime: string | undefined; totals: Map<string, number> } | undefined;
  let [isBlind, readAt] = [false, 0];

  function read(text: string): [string, number][] {
    if (!text.includes(`\n${proof}`))
      throw new Error(`the reply has no ${proof}, so it is not the ${source}'s metrics`);
    const totals = new Map<string, number>();
    for (const [, name = "", value] of text.matchAll(/^((?:kwok_provider|cluster_autoscaler)_.*) (\S+)$/gm)) {
      const rule = series.find(([pattern]) => pattern.test(name));
      const key = rule && name.replace(...rule);
      if (key) totals.set(key, (totals.get(key) ?? 0) + Number(value));
    }
    const startTime = /^process_start_time_seconds (.*)/m.exec(text)?.[1];
    const last = previous;
    previous = { startTime, totals };
    return [...totals].flatMap(([key, value]): [string, number][] => {
      const before = last?.totals.get(key);
      if (key.startsWith("gauge ")) return value === before ? [] : [[key, value]];
      const growth =
        last && (startTime !== last.startTime || value < (before ?? 0) ? value : value - (before ?? 0));
      return growth ? [[key, growth]] : [];
    });
  }

  return async () => {
    const [isFirst, since, askedMs] = [!previous, clock.time(), clock.realMs()];
    try {
      const changes = read(await clock.within(10_000, scrape));
      const isFailure = ([key]: [string, number]): boolean => key.startsWith("failure ");
      for (const [key] of changes.filter(isFailure))
        emit({ type: "failed-call", program: source, message: key.slice("failure ".length), since: readAt });
      readAt = since;
      const values = Object.fromEntries(changes.filter((change) => !isFailure(change)));
      if (isBlind) emit({ type: "gap-end", source });
      isBlind = false;
      if (isFirst || Object.keys(values).length > 0) emit({ type: "metrics", source, values });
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
