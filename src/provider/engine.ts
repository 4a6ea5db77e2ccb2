import { randomInt } from "node:crypto";
import type { Logger } from "pino";
import type { Config } from "../config/config.js";
import { messageOf } from "../errors.js";
import { createCommitter } from "../fleet/committer.js";
import type { Committer } from "../fleet/committer.js";
import { Fleet } from "../fleet/fleet.js";
import { restore } from "../fleet/ledger.js";
import { createObserver } from "../fleet/observer.js";
import { createReconciler } from "../fleet/reconciler.js";
import { reconfigure } from "../fleet/reconfigure.js";
import { nextStep } from "../fleet/steps.js";
import { backoffMs } from "../kube/api-error.js";
import { createNodeWriter } from "../kube/node-writer.js";
import { createStateStore } from "../kube/state-store.js";
import type { ProviderStatus } from "../kube/state-store.js";
import type { ThreadClient } from "../kube/thread-client.js";
import { createEventLog, throttledWarning } from "./event-log.js";
import type { Metrics } from "./metrics.js";

export interface EngineOptions {
  client: ThreadClient;
  config: Config;
  owner: string;
  namespace: string;
  maxNodes: number;
  registerReady: boolean;
  status: ProviderStatus;
  logger: Logger;
  metrics: Metrics;
  signal: AbortSignal;
}

export interface Engine {
  fleet: Fleet;
  committer: Committer;
  /** Begins writing to the cluster. */
  run(): Promise<void>;
  reconfigure(config: Config): void;
}

const writeConcurrency = 32;
const maintenanceMs = 250;

function after(delayMs: number, action: () => void): () => void {
  const timer = setTimeout(action, delayMs).unref();
  return () => clearTimeout(timer);
}

/** Connects a fleet to a cluster. Resolves once the fleet holds the cluster's nodes and unfinished requests. */
export async function loadEngine(options: EngineOptions): Promise<Engine> {
  const { client, owner, logger, metrics, signal } = options;
  const eventLog = createEventLog(logger);
  const warnOfWrite = throttledWarning(logger, "a node write failed; retrying");
  const warnOfWatch = throttledWarning(logger, "the node watch broke; restarting it");
  const warnOfState = throttledWarning(
    logger,
    "the state ConfigMap cannot be written, so no group can scale; run `doctor`",
  );

  const reconciler = createReconciler({
    writer: createNodeWriter(client, owner),
    concurrency: writeConcurrency,
    nextStep: (name) => nextStep(fleet, name),
    now: Date.now,
    after,
    retryDelayMs(error, failures) {
      warnOfWrite(messageOf(error));
      return backoffMs(error, failures);
    },
  });
  const fleet: Fleet = new Fleet(options.config, {
    owner,
    maxNodes: options.maxNodes,
    registerReady: options.registerReady,
    now: Date.now,
    token: () => randomInt(36 ** 4, 36 ** 5).toString(36),
    wake: (name) => reconciler.wake(name),
    report(event) {
      eventLog.report(event);
      metrics.report(event);
    },
  });
  const observer = createObserver(fleet);
  const store = createStateStore(client, options.namespace, owner);
  const committer = createCommitter(fleet, (ledger) => store.save(ledger, options.status));

  const ledger = await store.load();
  await client.watchNodes({
    ...observer,
    onRestart(reason, message) {
      metrics.watchRestart(reason);
      warnOfWatch(message);
    },
  });
  restore(fleet, ledger);

  let failures = 0;
  async function maintain(): Promise<void> {
    if (signal.aborted) return;
    let waitMs = maintenanceMs;
    try {
      await committer.maintain();
      failures = 0;
    } catch (error) {
      if (!signal.aborted) warnOfState(messageOf(error));
      waitMs += backoffMs((error as Error).cause, ++failures);
    }
    eventLog.flush();
    after(waitMs, () => void maintain());
  }

  signal.addEventListener("abort", () => {
    reconciler.stop();
    eventLog.flush();
  });
  return {
    fleet,
    committer,
    run() {
      reconciler.start();
      return maintain();
    },
    reconfigure: (config) => reconfigure(fleet, observer, config),
  };
}
