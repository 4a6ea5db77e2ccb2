import { Counter } from "prom-client";
import type { Metric, Registry } from "prom-client";
import { createLoopWait } from "./loop-wait.js";

export type RecordCall = (method: string, code: string, seconds: number) => void;

interface Tally {
  labels: { method: string; code: string };
  count: number;
  seconds: number;
  /** Calls per bucket, not cumulative. */
  buckets: number[];
}

const bounds = [0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 1, 5, Infinity];
// The autoscaler calls one after another. Between two calls this close, what our thread does is their transport.
const roundTripSeconds = 0.005;

/** Counts calls in plain numbers, as the library's label handling costs more than answering a call does. */
export function createCallMetrics(registry: Registry): RecordCall {
  const byMethod = new Map<string, Map<string, Tally>>();
  const tallies: Tally[] = [];
  const recordWait = createLoopWait(registry);
  let waitSeconds = 0;
  let [lastReplyAt, lastIdle] = [-Infinity, 0];

  new Counter({
    name: "kwok_provider_grpc_calls_total",
    help: "Calls answered.",
    labelNames: ["method", "code"],
    registers: [registry],
    collect() {
      this.reset();
      for (const { labels, count } of tallies) this.inc(labels, count);
    },
  });
  new Counter({
    name: "kwok_provider_grpc_caller_wait_seconds_total",
    help: "Time spent on callers' calls: handling, and this process's share of the transport. Never the callers' own work.",
    registers: [registry],
    collect() {
      this.reset();
      this.inc(waitSeconds);
    },
  });

  const name = "kwok_provider_grpc_call_duration_seconds";
  const samplesOf = ({ labels, count, seconds, buckets }: Tally): object[] => {
    let below = 0;
    return [
      ...bounds.map((bound, index) => ({
        metricName: `${name}_bucket`,
        labels: { le: bound === Infinity ? "+Inf" : bound, ...labels },
        value: (below += buckets[index] ?? 0),
      })),
      { metricName: `${name}_sum`, labels, value: seconds },
      { metricName: `${name}_count`, labels, value: count },
    ];
  };
  // The library's Histogram cannot be given counts, but its registry asks only for `get`.
  const help = "Time from a call's arrival to its reply.";
  const histogram = {
    name,
    get: () => ({ name, help, type: "histogram", values: tallies.flatMap(samplesOf) }),
  };
  registry.registerMetric(histogram as unknown as Metric);

  function addTally(method: string, code: string): Tally {
    const tally = { labels: { method, code }, count: 0, seconds: 0, buckets: bounds.map(() => 0) };
    byMethod.set(method, (byMethod.get(method) ?? new Map<string, Tally>()).set(code, tally));
    tallies.push(tally);
    return tally;
  }

  return (method, code, seconds) => {
    const now = performance.now() / 1000;
    const sinceReply = now - lastReplyAt;
    // While we are idle, the caller is at its own work.
    const idle = performance.nodeTiming.idleTime / 1000;
    const busy = sinceReply - (idle - lastIdle);
    const spent = sinceReply - seconds < roundTripSeconds ? Math.max(busy, seconds) : seconds;
    waitSeconds += spent;
    recordWait(method, now - spent, now);
    [lastReplyAt, lastIdle] = [now, idle];
    const tally = byMethod.get(method)?.get(code) ?? addTally(method, code);
    const bucket = bounds.findIndex((bound) => seconds <= bound);
    tally.count++;
    tally.seconds += seconds;
    tally.buckets[bucket] = (tally.buckets[bucket] ?? 0) + 1;
  };
}
