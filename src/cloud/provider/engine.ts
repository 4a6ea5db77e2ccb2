import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { messageOf } from "../../base/errors.js";
import { throttledWarning } from "../../base/throttled-warning.js";
import { backoffMs, isServerWide } from "../../kube/api-error.js";
import { retrying } from "../../kube/retry.js";
import type { ThreadClient } from "../../kube/thread-client.js";
import type { Config } from "../config/config.js";
import { makesCsiNodes } from "../config/equipment.js";
import { createCommitter } from "../fleet/committer.js";
import type { Committer } from "../fleet/committer.js";
import { Fleet } from "../fleet/fleet.js";
import { restore } from "../fleet/ledger.js";
import { createObserver } from "../fleet/observer.js";
import { createReconciler } from "../fleet/reconciler.js";
import { reconfigure } from "../fleet/reconfigure.js";
import { stepsOf } from "../fleet/steps.js";
import { summariseInstances } from "../fleet/summary.js";
import { createNodeWriter } from "../state/node-writer.js";
import { parseRequest, requestKey } from "../state/requests.js";
import { NameTakenError } from "../state/store.js";
import type { ProviderStatus, StateStore } from "../state/store.js";
import { CsiNodeKeeper } from "./csi-node-keeper.js";
import { createEventLog } from "./event-log.js";
import type { Metrics } from "./metrics.js";
import type { Rests } from "./rests.js";

export interface EngineOptions {
  client: ThreadClient;
  config: Config;
  owner: string;
  store: StateStore;
  maxNodes: number;
  registerReady: boolean;
  csiNodesForAll?: boolean;
  status: ProviderStatus;
  logger: Logger;
  metrics: Metrics;
  rests: Rests;
  signal: AbortSignal;
  onNameTaken(error: NameTakenError): void;
}

export interface Engine {
  fleet: Fleet;
  committer: Committer;
  /** Begins writing to the cluster. */
  run(): Promise<void>;
  reconfigure(config: Config): void;
  /** Ends all writing. */
  halt(): void;
}

const writeConcurrency = 32;

function after(delayMs: number, action: () => void): () => void {
  const timer = setTimeout(action, delayMs).unref();
  return () => clearTimeout(timer);
}

/** Connects a fleet to a cluster. Resolves once the fleet holds the cluster's nodes and unfinished requests. */
export async function loadEngine(options: EngineOptions): Promise<Engine> {
  const { client, store, owner, logger, metrics, rests } = options;
  const halting = new AbortController();
  const signal = AbortSignal.any([options.signal, halting.signal]);
  const eventLog = createEventLog(logger);
  const warnOfWrite = throttledWarning(logger, "a node write failed; retrying");
  const warnOfWatch = throttledWarning(logger, "the node watch broke; restarting it");
  const warnOfState = throttledWarning(
    logger,
    "the state ConfigMap cannot be written, so no group can scale; run `doctor`",
  );

  const reconciler = createReconciler({
    writer: createNodeWriter(client, owner, () => csiNodes.requestRepair()),
    concurrency: writeConcurrency,
    stepsOf: (name) => stepsOf(fleet, name),
    now: Date.now,
    after,
    onFailure(error, failures) {
      warnOfWrite(messageOf(error));
      const isWide = isServerWide(error);
      return { waitMs: backoffMs(error, failures, isWide ? 5000 : 30_000), isServerWide: isWide };
    },
  });
  const fleet: Fleet = new Fleet(options.config, {
    owner,
    maxNodes: options.maxNodes,
    registerReady: options.registerReady,
    now: Date.now,
    token: () => randomInt(36 ** 4, 36 ** 5).toString(36),
    wake(name) {
      reconciler.wake(name);
      rests.onChange();
    },
    report(event) {
      rests.onChange();
      eventLog.report(event);
      metrics.report(event);
    },
  });
  const observer = createObserver(fleet);
  const csiNodes = new CsiNodeKeeper({ client, fleet, isForAll: options.csiNodesForAll ?? false, logger });
  const knowledge = (): Partial<ProviderStatus> => ({
    instances: summariseInstances(fleet),
    toForget: [...fleet.forgetting.wanted],
  });
  const committer = createCommitter(
    fleet,
    (ledger) =>
      store.save(ledger, { ...options.status, ...knowledge() }).catch((error: unknown) => {
        if (error instanceof NameTakenError) options.onNameTaken(error);
        throw error;
      }),
    rests.onChange,
  );

  const ledger = await store.acquire();
  const { status } = options;
  // One that is there already was meant for an earlier process.
  status.lastRequest = parseRequest((await retrying(() => store.look())).annotations[requestKey])?.id;
  let isLoaded = false;
  async function attend(): Promise<void> {
    const { wasTouched, annotations } = await store.look();
    // Loading a large fleet takes longer than a newcomer waits for its answer.
    if (!isLoaded) return wasTouched ? store.renew() : undefined;
    const request = parseRequest(annotations[requestKey]);
    if (request && request.id !== status.lastRequest) {
      const { cancelAfter, forget = [] } = request;
      if (cancelAfter) await committer.submit((draft) => draft.cancelAfter(cancelAfter));
      for (const id of forget) fleet.forgetting.wanted.add(id);
      status.lastRequest = request.id;
      committer.markStale();
    }
    if (wasTouched) committer.markStale();
  }
  void repeat(
    () => attend().catch(() => {}),
    () => rests.state(),
  );
  await client.watchNodes({
    upsert(node) {
      csiNodes.upsert(node);
      observer.upsert(node);
    },
    remove(node) {
      csiNodes.remove(node.metadata.name);
      observer.remove(node);
    },
    listed(names, version) {
      csiNodes.keepOnly(names);
      observer.listed(names, version);
    },
    onRestart(reason, message) {
      metrics.watchRestart(reason);
      warnOfWatch(message);
    },
  });
  restore(fleet, ledger);
  isLoaded = true;

  let failures = 0;
  let [published, publishAt] = ["", 0];
  /** A launch that fails changes what the provider knows, but not the ledger. */
  function publish(): void {
    if (Date.now() < publishAt) return rests.onChange();
    // The summary visits each unsettled instance, so of many it is made less often.
    publishAt = Date.now() + fleet.unsettled / 10;
    const known = JSON.stringify(knowledge());
    if (known !== published) committer.markStale();
    published = known;
  }

  let [retryMs, lastUpkeepAt] = [0, 0];
  async function maintain(): Promise<void> {
    lastUpkeepAt = Date.now();
    publish();
    try {
      await committer.maintain();
      [failures, retryMs] = [0, 0];
    } catch (error) {
      if (!signal.aborted) warnOfState(messageOf(error));
      retryMs = backoffMs((error as Error).cause, ++failures);
    }
    eventLog.flush();
  }

  async function restFromUpkeep(): Promise<void> {
    if (retryMs > 0) await sleep(retryMs, undefined, { ref: false });
    const topUpsInMs = [...fleet.groups.values()]
      .map(({ topUpAt }) => topUpAt - lastUpkeepAt)
      .filter((ms) => ms > 0);
    await rests.upkeep(retryMs > 0 ? 0 : Math.min(...topUpsInMs));
  }

  async function repeat(action: () => Promise<void>, rest: () => Promise<void>): Promise<void> {
    for (; !signal.aborted; await rest()) await action();
  }

  signal.addEventListener("abort", () => {
    reconciler.stop();
    eventLog.flush();
  });
  return {
    fleet,
    committer,
    async run() {
      reconciler.start();
      void csiNodes.run(signal);
      await maintain();
      void restFromUpkeep().then(() => repeat(maintain, restFromUpkeep));
    },
    halt: () => halting.abort(),
    reconfigure(config) {
      const madeCsiNodes = makesCsiNodes(fleet.config.groups);
      reconfigure(fleet, observer, config);
      if (!madeCsiNodes) csiNodes.requestRepair();
    },
  };
}
