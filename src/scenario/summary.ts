import type { Figures } from "../report/figures.js";
import type { Counters } from "./counters.js";
import type { Recorder } from "./recorder.js";

/** When steps began that raised or lowered the load. */
export interface LoadChanges {
  raisedAt: number[];
  loweredAt: number[];
}

/** By nearest rank, so it is always a value that occurred. */
export function percentile(sorted: number[], percent: number): number | null {
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1] ?? null;
}

const ratio = (part: number | null, whole: number | null): number | null =>
  part !== null && whole ? part / whole : null;

export function summarise(
  recorder: Recorder,
  load: LoadChanges,
  counters: Record<"provider" | "autoscaler", Counters>,
): Figures {
  const duration = recorder.advance();
  const { history, totals, waits } = recorder;
  // A pod that was never bound counts with the time it had waited, so that giving up does not look fast.
  const sorted = waits.map(({ from, until }) => (until ?? duration) - from).sort((a, b) => a - b);
  const start = history.findLast(({ at }) => at === 0) ?? { nodes: 0, ready: 0 };
  const peak = (count: "nodes" | "ready"): number =>
    history.reduce((most, entry) => Math.max(most, entry[count]), 0);
  const [peakNodes, peakReady] = [peak("nodes"), peak("ready")];

  const up = (percent: number): number | null => {
    const wanted = start.ready + Math.ceil(((peakReady - start.ready) * percent) / 100);
    const at = peakReady > start.ready ? history.find(({ ready }) => ready >= wanted)?.at : undefined;
    return at === undefined ? null : Math.max(0, at - (load.raisedAt[0] ?? 0));
  };

  const lastAtPeak = history.findLastIndex(({ nodes }) => nodes === peakNodes);
  const descent = history.slice(lastAtPeak + 1);
  const fallsAt = descent[0]?.at ?? Infinity;
  const lastRaise = load.raisedAt.findLast((at) => at <= fallsAt) ?? 0;
  const loweredAt = load.loweredAt.find((at) => at >= lastRaise && at <= fallsAt) ?? fallsAt;
  const floor = peakNodes > start.nodes ? start.nodes : 0;
  const down = (percent: number): number | null => {
    const at = descent.find(
      ({ nodes }) => nodes <= peakNodes - Math.ceil(((peakNodes - floor) * percent) / 100),
    )?.at;
    return at === undefined ? null : at - loweredAt;
  };

  const loops = counters.autoscaler.increase('count{function="main"}');
  const loopMean = ratio(counters.autoscaler.increase('sum{function="main"}'), loops);
  const calling = ratio(counters.provider.increase("grpc_caller_wait_seconds_total"), loops);
  return {
    pods: waits.length,
    podsNeverBound: waits.filter(({ wasBound }) => !wasBound).length,
    podWaitP50: percentile(sorted, 50),
    podWaitP90: percentile(sorted, 90),
    podWaitP99: percentile(sorted, 99),
    podWaitMax: percentile(sorted, 100),
    scaleUp50: up(50),
    scaleUp90: up(90),
    scaleUp100: up(100),
    scaleDown50: down(50),
    scaleDown90: down(90),
    scaleDown100: down(100),
    peakNodes,
    cpuUtilisation: ratio(totals.usedCpu, totals.cpu),
    memoryUtilisation: ratio(totals.usedMemory, totals.memory),
    nodeHours: totals.nodes / 3600,
    cost: totals.pricePerHour / 3600,
    failedLaunches: counters.provider.increase("launch_failures_total"),
    interruptions: recorder.interruptions,
    loops,
    loopMean,
    loopProviderMean: calling,
    providerCalls: counters.provider.increase("grpc_calls_total"),
    duration,
  };
}
