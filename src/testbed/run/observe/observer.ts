import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../../base/errors.js";
import { parseAmounts } from "../../../base/quantity.js";
import type { Config } from "../../../cloud/config/config.js";
import { nodeManifest } from "../../../cloud/fleet/node-manifest.js";
import { nodePricePerHour } from "../../../cloud/fleet/pricing.js";
import { readStatus, stateRef } from "../../../cloud/state/store.js";
import type { ObjectRef } from "../../../kube/config-maps.js";
import type { GroupFacts } from "../../record/events.js";
import { followLog } from "./autoscaler-log.js";
import { followStatus } from "./autoscaler-status.js";
import { observeBudgets, observeEvents } from "./cluster-events.js";
import { followMetrics } from "./metrics.js";
import type { MetricsSource } from "./metrics.js";
import { observeNodes } from "./nodes.js";
import { observePods } from "./pods.js";
import type { PodListeners } from "./pods.js";
import type { Sight } from "./sight.js";

/** Where a provider and its autoscaler can be seen. */
export interface Vantage {
  owner: string;
  namespace: string;
  statusRef: ObjectRef;
  /** Only a lab's can be read. */
  logFile: string | undefined;
  scrape: Partial<Record<MetricsSource, () => Promise<string>>>;
}

export interface Observer {
  /** Reads everything that is polled, now. */
  poll(): Promise<void>;
  /** Polls until the sight's signal aborts. */
  keepPolling(everyMs: number): void;
}

export function groupFacts({ groups, settings }: Config, owner: string): GroupFacts[] {
  return groups.map((group) => {
    const pricePerHour = nodePricePerHour(group, settings.simulation.rates);
    const node = nodeManifest(
      group,
      { name: "new", owner, partition: settings.partitions[0] ?? "" },
      { now: 0, registerReady: false, pricePerHour },
    );
    const { id, min, max, template, equipment, behaviour } = group;
    return {
      id,
      min,
      max,
      labels: node.metadata.labels ?? {},
      taints: template.taints,
      allocatable: Object.fromEntries(parseAmounts(template.status.allocatable)),
      pricePerHour,
      hasDevices: equipment.slices.length > 0,
      behaviour,
    };
  });
}

/** Turns what happens in a cluster into events. Resolves once all that is there now has been reported. */
export async function observe(
  sight: Sight,
  vantage: Vantage,
  options: PodListeners & { withPast: boolean },
): Promise<Observer> {
  const { client, emit, signal } = sight;
  const { logFile } = vantage;
  await observeNodes(sight, vantage.owner);
  await observePods(sight, options);
  // Figures can do without these, and a user may lack the right to read them.
  await Promise.all([
    observeBudgets(sight),
    observeEvents(sight, { withPast: options.withPast, hasLog: logFile !== undefined }),
  ]).catch((error: unknown) => emit({ type: "gap", source: "events", reason: messageOf(error), since: 0 }));

  let lastInstances = "{}";
  async function readInstances(): Promise<void> {
    const groups = (await readStatus(client, stateRef(vantage.namespace, vantage.owner)))?.instances ?? {};
    if (JSON.stringify(groups) !== lastInstances) emit({ type: "instances", groups });
    lastInstances = JSON.stringify(groups);
  }
  const readers = [
    ...(logFile ? [await followLog(sight, logFile, options.withPast ? 8 * 2 ** 20 : 0)] : []),
    followStatus(sight, vantage.statusRef),
    readInstances,
    ...Object.entries(vantage.scrape).map(([source, scrape]) =>
      followMetrics(sight, source as MetricsSource, scrape),
    ),
  ];
  // Each in turn with itself, as a reply that overtook another would look like a restart. The watches report a lost API server.
  const polls = readers.map((read) => {
    let turn = Promise.resolve();
    return () => (turn = turn.then(read).catch(() => {}));
  });
  async function poll(): Promise<void> {
    await Promise.all(polls.map((each) => each()));
  }
  async function repeat(each: () => Promise<void>, everyMs: number): Promise<void> {
    for (; !signal.aborted; await sleep(everyMs, undefined, { ref: false })) await each();
  }
  await poll();
  return { poll, keepPolling: (everyMs) => polls.forEach((each) => void repeat(each, everyMs)) };
}
