import { answers, seriesName } from "../../input/scenario/series.js";
import type { ExternalQuery } from "../../input/scenario/series.js";
import type { ExternalSeries } from "../../input/scenario/task.js";
import type { History } from "../../judge/history/history.js";
import type { Span } from "../../judge/history/level.js";
import type { Clock } from "../clock/clock.js";
import type { IndexedPod } from "./pod-index.js";

/** The manifests of metrics-server set this resolution. */
const resolutionSeconds = 15;

/** The window that ended at the latest scrape, and how the API writes it. */
export interface Scrape extends Span {
  timestamp: string;
  window: string;
}

export function latestScrape(clock: Clock): Scrape {
  const now = clock.time();
  const to = Math.floor(now / resolutionSeconds) * resolutionSeconds;
  const timestamp = new Date(clock.wallMs() - (now - to) * 1000).toISOString().replace(/\.\d+/, "");
  return {
    from: to - resolutionSeconds,
    to,
    timestamp,
    window: `${resolutionSeconds}s`,
  };
}

/** A PodMetrics for each pod that runs and whose workload has traffic: its mean share of that over the window. */
export function podSamples(pods: IndexedPod[], { cluster }: History, scrape: Scrape): object[] {
  const { timestamp, window, to } = scrape;
  const shares = new Map<string, number>();
  return pods.flatMap(({ id, name, namespace, labels, limit, containers }) => {
    const { workload = "", runningAt, endedAt } = cluster.pods.get(id) ?? {};
    const tally = cluster.byWorkload.get(workload);
    const demand = tally?.traffic.get(workload)?.demand;
    // A window that the traffic covers only in part would read as a lull, which the HPA would act on.
    if (!tally || !demand || demand.beganAt > scrape.from || runningAt === undefined || endedAt !== undefined)
      return [];
    const from = Math.min(Math.max(scrape.from, runningAt), to);
    const key = `${workload} ${from}`;
    const share =
      shares.get(key) ??
      tally.running.sumOver(
        { from, to },
        (count, stretch) => demand.areaAbove(0, stretch) / Math.max(count, 1),
      ) / resolutionSeconds;
    shares.set(key, share);
    const usages = containers.map((each) => {
      const cores = Math.min(Math.min(share, limit) * each.share, each.limit);
      return { name: each.name, usage: { cpu: `${Math.round(cores * 1e6)}u` } };
    });
    return { metadata: { name, namespace, labels }, timestamp, window, containers: usages };
  });
}

export function externalSamples(
  all: ExternalSeries[],
  query: ExternalQuery,
  { cluster: { externalMetrics } }: History,
  { to, timestamp }: Scrape,
): object[] {
  return all.flatMap((series) => {
    const curve = answers(series, query) ? externalMetrics.get(seriesName(series)) : undefined;
    if (!curve || curve.beganAt > to) return [];
    const value = `${Math.round(curve.at(to) * 1000)}m`;
    return { metricName: query.metric, metricLabels: series.labels, timestamp, value };
  });
}
