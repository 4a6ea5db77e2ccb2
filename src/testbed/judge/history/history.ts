import { defaultsOf } from "../../../autoscaler/defaults.js";
import { readFlags } from "../../../autoscaler/flags.js";
import type { EventOf, RunEvent } from "../../record/events.js";
import { budgetsOver } from "./budgets.js";
import { CloudState } from "./cloud-state.js";
import { ClusterState } from "./cluster-state.js";
import { Decisions } from "./decisions.js";
import { LogState } from "./log-state.js";
import { Metrics } from "./metrics.js";
import { Mishaps } from "./mishaps.js";
import { Observed } from "./observed.js";
import { Phases } from "./phases.js";
import { Spending } from "./spending.js";
import type { Statements } from "./statements.js";
import { entryOf } from "./tallies.js";
import type { NodeLife, PodLife } from "./tally.js";
import { Troubles } from "./troubles.js";
import { busyResourceOf } from "./utilisation.js";
import type { Tuning } from "./utilisation.js";

export interface StepRecord extends Omit<EventOf<"step">, "type"> {
  endedAt?: number;
  error?: string;
}

const blankRun: EventOf<"run"> = {
  type: "run",
  at: 0,
  version: 1,
  name: "",
  startedAt: "",
  seed: 0,
  speed: 1,
  versions: {},
  hasAutoscaler: false,
  autoscalerFlags: [],
  partitions: [],
  settings: {},
  thresholds: [],
};

const tuningOf = ({ autoscalerFlags, autoscalerDefaults, versions }: EventOf<"run">): Tuning => ({
  flags: readFlags(autoscalerFlags, defaultsOf(versions.autoscaler, autoscalerDefaults)),
  version: versions.autoscaler ?? undefined,
});

/** Everything that a log's events add up to. A running scenario and `report` build it the same way. */
export class History {
  run = blankRun;
  tuning = tuningOf(blankRun);
  /** The time of the latest event. */
  now = 0;
  /** Whether the cluster had settled as measuring began. An earlier release did not say. */
  beganSettled: boolean | undefined;
  /** Pods that a setup left pending then wait from the start of that offset, as the autoscaler is at work on them. */
  hasScanOffset = false;
  /** By its name in the lab, what the dump called each node that stands for one of its own. */
  readonly dumpNames = new Map<string, string>();
  readonly log = new LogState();
  readonly steps: StepRecord[] = [];
  readonly phases = new Phases();
  readonly cluster = new ClusterState({
    onNode: (node, at) => this.account(node, at),
    isExpendable: ({ priority = 0 }) =>
      priority < this.tuning.flags.number("expendable-pods-priority-cutoff"),
  });
  readonly cloud = new CloudState();
  readonly spending = new Spending();
  readonly observed = new Observed();
  readonly metrics = new Metrics();
  readonly decisions = new Decisions();
  readonly statements: Statements = { notes: new Map(), turnDowns: new Map() };
  readonly troubles = new Troubles();
  readonly mishaps = new Mishaps();

  /** When the figures of the whole run begin. Undefined during the setup, and until the step that `measureFrom` names. */
  get measuredFrom(): number | undefined {
    const { measureFrom, hasSetup } = this.run;
    if (measureFrom === undefined && !hasSetup) return 0;
    return this.steps.find(({ name, isSetup }) => !isSetup && name === (measureFrom ?? name))?.at;
  }

  /** Splits the node's price anew, after a change in its pods or in what the autoscaler says of it. */
  account(node: NodeLife, at: number): void {
    if (node.group === undefined) return;
    const busy = busyResourceOf(node, this.cluster.groups.get(node.group), this.tuning);
    const { reason, message = "" } = this.statements.notes.get(`node/${node.name}`)?.get("autoscaler") ?? {};
    const blocker = reason === "disruption-budget" && this.cluster.pods.get(message.replace(/.* /, ""));
    const budgets = blocker ? budgetsOver(this, blocker).map(({ id }) => id) : [];
    this.spending.see(node, at, busy, reason, reason === "min-size" ? [node.group] : budgets);
  }

  apply(event: RunEvent): void {
    this.now = Math.max(this.now, event.at);
    this.log.eventCount++;
    (handlers[event.type] as (history: History, event: RunEvent) => void)(this, event);
  }
}

const nodeOf = ({ cluster }: History, subject: string | undefined): NodeLife | undefined =>
  subject?.startsWith("node/") ? cluster.nodes.get(subject.slice(5)) : undefined;
const podOf = ({ cluster }: History, subject: string | undefined): PodLife | undefined =>
  subject?.startsWith("pod/") ? cluster.pods.get(subject.slice(4)) : undefined;

const handlers: { [Type in RunEvent["type"]]: (history: History, event: EventOf<Type>) => void } = {
  run(history, event) {
    history.run = event;
    history.tuning = tuningOf(event);
    history.decisions.speed = event.speed;
  },
  groups: ({ cluster }, event) => cluster.setGroups(event),
  "guessed-prices": ({ cluster }, event) => cluster.setGuesses(event),
  "scan-offset"(history, { at }) {
    history.cluster.restartWaits(at);
    history.hasScanOffset = true;
  },
  step({ steps, phases, cluster, hasScanOffset }, event) {
    const { at, title, name, startsPhase, isSetup } = event;
    if (startsPhase) phases.begin(event);
    if (steps.at(-1)?.isSetup && !isSetup && !hasScanOffset) cluster.restartWaits(at);
    steps.push({ at, title, name, startsPhase, isSetup });
  },
  "autoscaler-started"(history, { version = null, digest, flags = history.run.autoscalerFlags }) {
    const versions = { ...history.run.versions, autoscaler: version };
    history.run = { ...history.run, versions, autoscalerDigest: digest, autoscalerFlags: flags };
    history.tuning = tuningOf(history.run);
  },
  measuring: (history, { isSettled }) => (history.beganSettled = isSettled),
  "step-end": ({ steps }, { at, error }) => Object.assign(steps.at(-1) ?? {}, { endedAt: at, error }),
  load: ({ phases }, event) => phases.changeLoad(event),
  wanted: ({ cluster }, event) => cluster.want(event),
  "job-failed": ({ cluster }, event) => cluster.failJob(event),
  traffic: ({ cluster }, event) => cluster.turnTraffic(event),
  usage: ({ cluster }, event) => cluster.setUsage(event),
  observed: ({ observed, cluster }, event) => observed.add(event, cluster),
  shape: ({ cluster }, { id, shape }) => cluster.shapes.set(id, shape),
  pod({ cluster, statements }, event) {
    statements.notes.delete(`pod/${event.id}`);
    cluster.addPod(event);
  },
  placed({ dumpNames }, event) {
    for (const [inLab, inDump] of Object.entries(event.dumpNames)) dumpNames.set(inLab, inDump);
  },
  "pending-in-dump": ({ cluster }, event) => cluster.leavePending(event),
  "unready-in-dump": ({ cluster }, event) => cluster.leaveUnready(event),
  "pod-bound": ({ cluster }, event) => cluster.bindPod(event),
  "pod-nominated": ({ cluster }, event) => cluster.nominatePod(event),
  "pod-running": ({ cluster }, event) => cluster.startPod(event),
  "pod-ended"({ cluster, decisions }, { at, id, how, isStopping }) {
    const pod = cluster.pods.get(id);
    if (how === "evicted" && pod?.node && !pod.isDaemon && pod.endedAt === undefined) {
      const { name, group, wasInterrupted } = pod.node;
      decisions.add(
        {
          at,
          channel: "event",
          kind: "eviction",
          group,
          subject: `node/${name}`,
          reason: wasInterrupted ? "Interrupted" : "Evicted",
          message: `${name} was drained${wasInterrupted ? " during its notice" : ""}`,
        },
        pod,
      );
    }
    cluster.endPod(pod, at, how, isStopping);
  },
  "pod-gone": ({ cluster }, { at, id }) => cluster.releasePod(cluster.pods.get(id), at),
  node: ({ cluster }, event) => cluster.addNode(event),
  "node-state": ({ cluster }, event) => cluster.changeNode(event),
  "node-gone": ({ cluster }, event) => cluster.removeNode(event),
  budget: ({ cluster: { budgets } }, event) =>
    event.allowed === null ? budgets.delete(event.id) : budgets.set(event.id, event),
  volume: ({ cluster: { volumes } }, { claim, terms }) =>
    terms ? volumes.set(claim, terms) : volumes.delete(claim),
  "daemon-set": ({ cluster: { daemonSets } }, { id, shape }) =>
    shape ? daemonSets.set(id, shape) : daemonSets.delete(id),
  "turned-down"({ cluster, statements }, event) {
    const shape = cluster.pods.get(event.pod)?.shape;
    if (shape) entryOf(statements.turnDowns, shape, () => new Map()).set(event.group, event);
  },
  fault: ({ cloud }, event) => cloud.faults.push(event),
  decision(history, event) {
    const node = nodeOf(history, event.subject);
    const pod = podOf(history, event.subject);
    if (pod || !event.subject?.startsWith("pod/"))
      history.decisions.add({ ...event, group: event.group ?? node?.group }, pod);
  },
  note(history, event) {
    entryOf(history.statements.notes, event.subject, () => new Map()).set(event.by, event);
    const node = nodeOf(history, event.subject);
    if (node) history.account(node, event.at);
  },
  "autoscaler-error": ({ troubles }, event) => troubles.errors.push(event),
  "failed-loops": ({ troubles }, event) => troubles.failedLoops.push(event),
  restart: ({ troubles }, event) => troubles.restarts.push(event),
  status: ({ statements }, event) => (statements.status = event),
  instances({ cloud, cluster, spending }, event) {
    cloud.setInstances(event);
    spending.seeLaunching(event.at, cluster.setLaunching(event));
  },
  metrics({ metrics, cluster }, event) {
    metrics.add(event);
    for (const [group, count] of Object.entries(event.failedLaunches ?? {}))
      for (const tally of [cluster.total, cluster.groupTally(group)])
        tally.failedLaunches.add(event.at, count);
  },
  "loops-paused"({ metrics }, { at }) {
    metrics.pausing.add(at, 1);
    metrics.pausedAt = at;
  },
  "loops-resumed"({ metrics }, { at, leftOut }) {
    metrics.pausing.add(at, -1);
    metrics.loopsLeftOut.add(at, leftOut);
  },
  gap: ({ mishaps }, event) => mishaps.beginGap(event),
  "gap-end": ({ mishaps }, event) => mishaps.endGap(event),
  stall: ({ mishaps }, event) => mishaps.stalls.push(event),
  lag: ({ mishaps }, event) => mishaps.lags.push(event),
  "failed-call": ({ mishaps }, event) => mishaps.failedCalls.push(event),
  doubt: ({ mishaps }, event) => mishaps.doubts.push(event),
  difference: ({ mishaps }, event) => mishaps.differences.push(event),
  tick() {},
  end: ({ log }, event) => (log.end = event),
};

export async function historyOf(events: AsyncIterable<RunEvent> | Iterable<RunEvent>): Promise<History> {
  const history = new History();
  for await (const event of events) history.apply(event);
  return history;
}
