import { messageOf } from "../../../base/errors.js";
import { stateRef, statusIn } from "../../../cloud/state/store.js";
import { path } from "../../../kube/client.js";
import { getConfigMap } from "../../../kube/config-maps.js";
import type { ConfigMap, ObjectRef } from "../../../kube/config-maps.js";
import { mirror } from "../../../kube/mirror.js";
import { autoscalerLogReader } from "./autoscaler-log.js";
import { followStatus } from "./autoscaler-status.js";
import { observeEvents } from "./cluster-events.js";
import { observeBudgets, observeDaemonSets, observeVolumes } from "./constraints.js";
import { followFailedCalls } from "./failed-calls.js";
import type { LoopListener } from "./loop-listener.js";
import { followMetrics } from "./metrics.js";
import type { MetricsSource, Scrape } from "./metrics.js";
import { observeNodes } from "./nodes.js";
import { observePods } from "./pods.js";
import type { PodListeners } from "./pods.js";
import type { Recorder } from "./recorder.js";
import { tail } from "./tail.js";

/** Where a provider and its autoscaler can be seen. */
export interface Endpoints {
  owner: string;
  namespace: string;
  statusRef: ObjectRef;
  /** The autoscaler's log, which can be read only in a lab. */
  logFile: string | undefined;
  /** Where the logs of all of a lab's programs are. */
  logs: string | undefined;
  scrape: Partial<Record<MetricsSource, Scrape>>;
}

/** Resolves to false if the reading failed, and should soon be tried again. */
type Poll = () => Promise<boolean | void>;

export interface Observer {
  /** Reads everything that is polled, now. */
  poll(): Promise<void>;
  readLog: () => void;
  /** Leaves the autoscaler's metrics alone while it is away, so that its absence is no gap and no stall. */
  restartAutoscaler(restart: () => Promise<void>): Promise<void>;
  /** Goes on polling until the recorder's signal aborts. In a lab that is done as things change, and seldom otherwise. */
  keepUp(isFollowing: boolean): Promise<void>;
}

/** How often counters are read where the rest is followed. They are also read as each phase begins. */
const sampleSeconds = 30;
/** A loop writes its status shortly before it ends, and is counted only then. It is looked for after each of these rests, in seconds. */
const loopTails = [0.02, 0.1, 0.5];

/** Turns what happens in a cluster into events. Resolves once all that is there now has been reported. */
export async function observe(
  recorder: Recorder,
  endpoints: Endpoints,
  options: PodListeners & {
    withPast: boolean;
    slowedCalls?: ReadonlySet<string>;
    isAutoscalerDue?: () => boolean;
    loops?: LoopListener;
    starvedSeconds?: () => number;
  },
): Promise<Observer> {
  const { client, clock, emit, signal } = recorder;
  const { logFile, logs } = endpoints;
  const { slowedCalls, loops } = options;
  await observeNodes(recorder, endpoints.owner, options.withPast);
  await observePods(recorder, { ...options, onUnscheduled: (pod) => loops?.seeUnscheduled(pod) });
  // Figures can do without these, and a user may lack the right to read them.
  await Promise.all([
    observeBudgets(recorder),
    observeDaemonSets(recorder),
    observeEvents(recorder, options),
    // An explanation says so itself if it does not know where a volume is.
    observeVolumes(recorder).catch(() => {}),
  ]).catch((error: unknown) => emit({ type: "gap", source: "events", reason: messageOf(error), since: 0 }));

  const state = stateRef(endpoints.namespace, endpoints.owner);
  let lastInstances = "{}";
  function seeState(map: ConfigMap | undefined): void {
    const groups = statusIn(map, state)?.instances ?? {};
    if (JSON.stringify(groups) !== lastInstances) emit({ type: "instances", groups });
    lastInstances = JSON.stringify(groups);
  }
  const seeStatus = followStatus(recorder);

  // A poll waits for its own last call, as a reply that overtook another would look like a restart. The watches report a lost API server.
  function inTurn(read: Poll | undefined): Poll {
    let turn: ReturnType<Poll> = Promise.resolve();
    return () => (turn = turn.then(read && (() => clock.holding(read))).catch(() => {}));
  }
  let loopSamples = 0;
  const scraper = (source: MetricsSource, pastFrom?: () => number): Poll => {
    const scrape = endpoints.scrape[source];
    const ofLoops = source === "autoscaler" && {
      starvedSeconds: options.starvedSeconds,
      onLoop: () => loopSamples++,
    };
    return inTurn(scrape && followMetrics(recorder, source, scrape, { pastFrom, ...ofLoops }));
  };
  const readLog = inTurn(
    logFile === undefined
      ? undefined
      : await tail(
          recorder,
          logFile,
          options.withPast ? 8 * 2 ** 20 : 0,
          autoscalerLogReader(recorder, slowedCalls, (record) => loops?.seeRecord(record)),
        ),
  );
  const scrapeProvider = scraper("provider");
  const readFailures = inTurn(
    logs && slowedCalls ? await followFailedCalls(recorder, logs, slowedCalls) : undefined,
  );
  // An autoscaler that starts after a setup has no past but the run's.
  const startsLater = options.isAutoscalerDue?.() ? () => clock.time() : undefined;
  const scrapeAutoscaler = scraper("autoscaler", options.withPast ? () => -Infinity : startsLater);
  let isRestarting = false;
  const sampleAutoscaler: Poll = async () =>
    isRestarting || options.isAutoscalerDue?.() || scrapeAutoscaler();
  // The provider comes first, as its time is then held against that of the loops which have ended.
  const sampleMetrics: Poll = () =>
    clock.holding(async () => ![await scrapeProvider(), await sampleAutoscaler()].includes(false));
  const samplers = [readLog, readFailures, sampleMetrics];
  let polls = [
    ...samplers,
    inTurn(async () => seeStatus(await getConfigMap(client, endpoints.statusRef, { timeoutMs: 5000 }))),
    inTurn(async () => seeState(await getConfigMap(client, state))),
  ];
  async function poll(): Promise<void> {
    await Promise.all(polls.map((each) => each()));
  }
  let loopedAt = 0;
  function seeLoop(map: ConfigMap): void {
    loopedAt = clock.time();
    seeStatus(map);
    if (loops) loops.seeStatus(String(map.data?.status));
    else sampleLoop().catch(() => {});
  }
  /** Where no loop is left out, each is read by itself. */
  async function sampleLoop(): Promise<void> {
    const before = loopSamples;
    for (const rest of loopTails) {
      await clock.sleepUntil(clock.time() + rest, signal);
      if (loopSamples > before) return;
      await sampleMetrics();
      if (loopSamples > before) return;
    }
  }
  async function repeat(each: Poll, seconds: number): Promise<void> {
    for (let rest = seconds; ; rest = (await each()) === false ? 1 : seconds)
      await clock.sleepUntil(clock.time() + rest, signal);
  }
  let sampledAt = 0;
  /** Reads all at one moment, as each moment is a step of a skipping clock. */
  async function sample(): Promise<boolean> {
    if (loops?.isPaused && sampledAt > loopedAt) return true;
    const time = clock.time();
    const isRead = !(await Promise.all(samplers.map((each) => each()))).includes(false);
    if (isRead) sampledAt = time;
    return isRead;
  }
  function follow(
    { namespace, name }: ObjectRef,
    see: (map: ConfigMap) => void,
    then: Poll,
  ): Promise<unknown> {
    return mirror<ConfigMap, ConfigMap>(client, {
      path: path`/api/v1/namespaces/${namespace}/configmaps`,
      query: { fieldSelector: `metadata.name=${name}` },
      signal,
      keep: (map) => map,
      onChange: (map) => map && void then().then(() => see(map)),
    });
  }

  await poll();
  return {
    poll,
    readLog: () => void readLog(),
    async restartAutoscaler(restart) {
      loops?.seeRestart();
      // The autoscaler's counters end with its process.
      await poll();
      const since = clock.time();
      isRestarting = true;
      await restart();
      isRestarting = false;
      emit({ type: "restart", since, toldBy: "step" });
    },
    async keepUp(isFollowing) {
      if (isFollowing) {
        polls = samplers;
        // The autoscaler writes its status at the end of each loop, and the provider its state when an instance fails.
        await follow(endpoints.statusRef, seeLoop, readLog);
        await follow(state, seeState, scrapeProvider);
      }
      for (const each of isFollowing ? [sample] : polls)
        repeat(each, isFollowing ? sampleSeconds : 1).catch(() => {});
    },
  };
}
