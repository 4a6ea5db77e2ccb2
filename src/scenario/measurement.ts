import { setTimeout as sleep } from "node:timers/promises";
import { keys } from "../config/keys.js";
import type { KubeNode } from "../config/node.js";
import type { Pod } from "../kube/pod.js";
import { keyOf, listAndWatch } from "../kube/watch.js";
import type { Result } from "../report/result.js";
import { Counters } from "./counters.js";
import { Recorder } from "./recorder.js";
import type { Target } from "./target.js";

interface Sample {
  at: number;
  pendingPods: number;
  cost: number;
  nodes: Map<string, number>;
}

const maxSamples = 2000;
const maxTimelineGroups = 100;

/** Watches a target and scrapes its metrics for the length of a run. */
export class Measurement {
  readonly recorder = new Recorder(() => this.now());
  readonly provider = new Counters("kwok_provider_");
  readonly autoscaler = new Counters("cluster_autoscaler_function_duration_seconds_");
  readonly faults: Result["faults"] = [];
  private readonly target: Target;
  private readonly lifetime = new AbortController();
  private samples: Sample[] = [];
  private sampleEveryMs = 250;
  private startedAt: number | undefined;
  private stoppedAt: number | undefined;
  private scraping = Promise.resolve();
  private readonly tallies = new Map<
    string,
    { seen: number; at: number; count: number; fault: Result["faults"][number] }
  >();

  constructor(target: Target) {
    this.target = target;
  }

  /** Seconds since `start` resolved. */
  now(): number {
    return this.startedAt === undefined ? 0 : ((this.stoppedAt ?? performance.now()) - this.startedAt) / 1000;
  }

  get failedLaunches(): number | null {
    return this.provider.increase("launch_failures_total");
  }

  async start(runId: string): Promise<void> {
    const { recorder } = this;
    const { client, owner } = this.target;
    const { signal } = this.lifetime;
    await listAndWatch<KubeNode>(client, {
      path: "/api/v1/nodes",
      query: { labelSelector: `${keys.owner}=${owner}` },
      signal,
      upsert: (node) => recorder.upsertNode(node),
      remove: ({ metadata }) => recorder.setNode(metadata.name, undefined),
      listed: (names) =>
        recorder.nodes.forEach((_, name) => names.has(name) || recorder.setNode(name, undefined)),
    });
    await listAndWatch<Pod>(client, {
      path: "/api/v1/pods",
      query: { labelSelector: `${keys.run}=${runId}` },
      signal,
      upsert: (pod) => recorder.upsertPod(pod),
      remove: ({ metadata }) => recorder.removePod(keyOf(metadata)),
      listed: (names) => recorder.pods.forEach((_, name) => names.has(name) || recorder.removePod(name)),
    });
    await this.scrape();
    this.startedAt = performance.now();
    const every = async (delayMs: () => number, action: () => Promise<void> | void): Promise<void> => {
      for (; !signal.aborted; await sleep(delayMs(), undefined, { ref: false })) await action();
    };
    void every(
      () => this.sampleEveryMs,
      () => this.sample(),
    );
    void every(
      () => 1000,
      () => this.scrape(),
    );
  }

  async stop(): Promise<void> {
    this.stoppedAt = performance.now();
    this.lifetime.abort();
    this.sample();
    await this.scrape();
  }

  /** One at a time, as a reply that overtook another would look like a restart. A failed scrape is made up for by the next. */
  scrape(): Promise<void> {
    return (this.scraping = this.scraping.then(async () => {
      for (const name of ["provider", "autoscaler"] as const) {
        const text = await this.target.scrape[name]().catch(() => undefined);
        if (text) this[name].update(text);
      }
      this.markGrowth("failed launches", this.failedLaunches ?? 0);
      this.markGrowth("interruptions", this.recorder.interruptions);
    }));
  }

  timeline(): Result["timeline"] {
    const { samples } = this;
    const groups = [...new Set(samples.flatMap(({ nodes }) => [...nodes.keys()]))].slice(
      0,
      maxTimelineGroups,
    );
    return {
      at: samples.map(({ at }) => Number(at.toFixed(3))),
      pendingPods: samples.map(({ pendingPods }) => pendingPods),
      cost: samples.map(({ cost }) => Number(cost.toPrecision(6))),
      nodes: groups.map((group) => ({ group, counts: samples.map(({ nodes }) => nodes.get(group) ?? 0) })),
    };
  }

  /** Faults of one kind within 10 s share a mark. */
  private markGrowth(label: string, total: number): void {
    const earlier = this.tallies.get(label);
    const added = total - (earlier?.seen ?? 0);
    if (added <= 0) return;
    const at = this.now();
    const tally = earlier && at - earlier.at < 10 ? earlier : { seen: 0, at, count: 0, fault: { at, label } };
    if (tally !== earlier) this.faults.push(tally.fault);
    tally.seen = total;
    tally.fault.label = `${label}: ${(tally.count += added)}`;
    this.tallies.set(label, tally);
  }

  private sample(): void {
    const { recorder } = this;
    const nodes = new Map<string, number>();
    for (const { group } of recorder.nodes.values()) nodes.set(group, (nodes.get(group) ?? 0) + 1);
    if (this.samples.length >= maxSamples) {
      this.samples = this.samples.filter((_, index) => index % 2 === 0);
      this.sampleEveryMs *= 2;
    }
    this.samples.push({
      at: recorder.advance(),
      pendingPods: recorder.countPods().pendingPods,
      cost: recorder.totals.pricePerHour / 3600,
      nodes,
    });
  }
}
