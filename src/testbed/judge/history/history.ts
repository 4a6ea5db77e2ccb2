import { defaultsOf } from "../../../autoscaler/defaults.js";
import { readFlags } from "../../../autoscaler/flags.js";
import type { EventOf, PodShape, RunEvent, Source } from "../../record/events.js";
import { ClusterState } from "./cluster-state.js";
import { Curve } from "./curve.js";
import { Decisions } from "./decisions.js";
import { Level } from "./level.js";
import type { Span } from "./level.js";
import { Observed } from "./observed.js";
import { Phases } from "./phases.js";
import { Spending } from "./spending.js";
import { entryOf } from "./tallies.js";
import type { NodeLife } from "./tally.js";
import { Troubles } from "./troubles.js";
import { busyResourceOf } from "./utilisation.js";
import type { Tuning } from "./utilisation.js";

export interface StepRecord extends Omit<EventOf<"step">, "type"> {
  endedAt?: number;
  error?: string;
}

export interface Gap extends Span {
  source: Source;
  reason: string;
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
  hasEnded = false;
  realSeconds: number | undefined;
  /** What is wrong with the log, as far as it has been read. */
  damage: string | undefined = "the log ends here: the run was killed, or its disk was full";
  eventCount = 0;
  readonly cluster = new ClusterState({
    onNode: (node, at) => this.account(node, at),
    isExpendable: ({ priority = 0 }) =>
      priority < this.tuning.flags.number("expendable-pods-priority-cutoff"),
  });
  readonly spending = new Spending();
  readonly decisions = new Decisions();
  readonly troubles = new Troubles();
  readonly observed = new Observed();
  readonly steps: StepRecord[] = [];
  readonly phases = new Phases();
  /** Each sample of the autoscaler's metrics in which loops had ended, with their time on the machine's clock. */
  readonly loopSamples: { at: number; loops: number; seconds: number; busySeconds: number }[] = [];
  readonly stalls: EventOf<"stall">[] = [];
  readonly failedCalls: EventOf<"failed-call">[] = [];
  readonly doubts: EventOf<"doubt">[] = [];
  readonly failedJobs: EventOf<"job-failed">[] = [];
  readonly lags: EventOf<"lag">[] = [];
  readonly faults: EventOf<"fault">[] = [];
  /** One that is still open ends at Infinity. */
  readonly gaps: Gap[] = [];
  readonly externalMetrics = new Map<string, Curve>();
  readonly budgets = new Map<string, EventOf<"budget">>();
  readonly daemonSets = new Map<string, PodShape>();
  /** By the pod's shape, as the autoscaler tries one of each kind; then by group. */
  readonly turnDowns = new Map<PodShape, Map<string, EventOf<"turned-down">>>();
  /** By subject, then by author. */
  readonly notes = new Map<string, Map<string, EventOf<"note">>>();
  readonly firstSampleAt: Partial<Record<Source, number>> = {};
  status: EventOf<"status"> | undefined;
  instances: EventOf<"instances">["groups"] = {};
  /** By group, when the provider last had an instance that will never register. */
  readonly neverRegisteredAt = new Map<string, number>();
  /** Gauges at their latest value. */
  readonly gauges = new Map<string, number>();
  private readonly counters = new Map<string, Level>();

  /** When the figures of the whole run begin. Undefined during the setup, and until the step that `measureFrom` names. */
  get measuredFrom(): number | undefined {
    const { measureFrom, hasSetup } = this.run;
    if (measureFrom === undefined && !hasSetup) return 0;
    return this.steps.find(({ name, isSetup }) => !isSetup && name === (measureFrom ?? name))?.at;
  }

  counter(name: string): Level {
    if (!this.counters.has(name)) this.counters.set(name, new Level());
    return this.counters.get(name) as Level;
  }

  openGap(source: Source): Gap | undefined {
    const last = this.gaps.findLast((gap) => gap.source === source);
    return last?.to === Infinity ? last : undefined;
  }

  account(node: NodeLife, at: number): void {
    if (node.group === undefined) return;
    const isBusy = busyResourceOf(node, this.cluster.groups.get(node.group), this.tuning) !== undefined;
    this.spending.see(node, at, isBusy, this.notes.get(`node/${node.name}`)?.get("autoscaler")?.reason);
  }

  apply(event: RunEvent): void {
    this.now = Math.max(this.now, event.at);
    this.eventCount++;
    (handlers[event.type] as (history: History, event: RunEvent) => void)(this, event);
  }
}

const nodeOf = ({ cluster }: History, subject: string | undefined): NodeLife | undefined =>
  subject?.startsWith("node/") ? cluster.nodes.get(subject.slice(5)) : undefined;
const podOf = ({ cluster }: History, subject: string | undefined): ReturnType<ClusterState["pods"]["get"]> =>
  subject?.startsWith("pod/") ? cluster.pods.get(subject.slice(4)) : undefined;

const handlers: { [Type in RunEvent["type"]]: (history: History, event: EventOf<Type>) => void } = {
  run(history, event) {
    history.run = event;
    history.tuning = tuningOf(event);
    history.decisions.speed = event.speed;
  },
  groups: ({ cluster }, event) => cluster.setGroups(event),
  step({ steps, phases, cluster }, event) {
    const { at, title, name, startsPhase, isSetup } = event;
    if (startsPhase) phases.begin(event);
    if (steps.at(-1)?.isSetup && !isSetup) cluster.restartWaits(at);
    steps.push({ at, title, name, startsPhase, isSetup });
  },
  "autoscaler-started"(history, { version = null }) {
    history.run = { ...history.run, versions: { ...history.run.versions, autoscaler: version } };
    history.tuning = tuningOf(history.run);
  },
  "step-end": ({ steps }, { at, error }) => Object.assign(steps.at(-1) ?? {}, { endedAt: at, error }),
  load: ({ phases }, event) => phases.changeLoad(event),
  wanted: ({ cluster }, event) => cluster.want(event),
  "job-failed"({ cluster, failedJobs }, event) {
    failedJobs.push(event);
    cluster.demandOf(event.workload).giveUp();
  },
  traffic({ cluster, externalMetrics }, event) {
    const { series, isExternal } = event;
    const curve = isExternal
      ? entryOf(externalMetrics, series, () => new Curve())
      : cluster.trafficOf(series).demand;
    curve.turn(event);
  },
  observed: ({ observed, cluster }, event) => observed.add(event, cluster),
  lag: ({ lags }, event) => lags.push(event),
  shape: ({ cluster }, { id, shape }) => cluster.shapes.set(id, shape),
  pod({ cluster, notes }, event) {
    notes.delete(`pod/${event.id}`);
    cluster.addPod(event);
  },
  "pod-bound": ({ cluster }, event) => cluster.bindPod(event),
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
  budget: ({ budgets }, event) =>
    event.allowed === null ? budgets.delete(event.id) : budgets.set(event.id, event),
  "daemon-set": ({ daemonSets }, { id, shape }) =>
    shape ? daemonSets.set(id, shape) : daemonSets.delete(id),
  "turned-down"({ cluster, turnDowns }, event) {
    const shape = cluster.pods.get(event.pod)?.shape;
    if (shape) entryOf(turnDowns, shape, () => new Map()).set(event.group, event);
  },
  fault: ({ faults }, event) => faults.push(event),
  decision(history, event) {
    const node = nodeOf(history, event.subject);
    const pod = podOf(history, event.subject);
    if (pod || !event.subject?.startsWith("pod/"))
      history.decisions.add({ ...event, group: event.group ?? node?.group }, pod);
  },
  note(history, event) {
    entryOf(history.notes, event.subject, () => new Map()).set(event.by, event);
    const node = nodeOf(history, event.subject);
    if (node) history.account(node, event.at);
  },
  "autoscaler-error": ({ troubles }, event) => troubles.errors.push(event),
  "failed-loops": ({ troubles }, event) => troubles.failedLoops.push(event),
  restart: ({ troubles }, event) => troubles.restarts.push(event),
  status: (history, event) => (history.status = event),
  instances(history, { at, groups }) {
    history.instances = groups;
    for (const [id, { neverRegister }] of Object.entries(groups))
      if (neverRegister > 0) history.neverRegisteredAt.set(id, at);
  },
  metrics(history, { at, source, values, busySeconds = at }) {
    history.firstSampleAt[source] ??= at;
    if (values.loops)
      history.loopSamples.push({ at, loops: values.loops, seconds: values.loopSeconds ?? 0, busySeconds });
    for (const [name, value] of Object.entries(values)) {
      const group = /^failedLaunches (.*)/s.exec(name)?.[1];
      if (group !== undefined)
        for (const tally of [history.cluster.total, history.cluster.groupTally(group)])
          tally.failedLaunches.add(at, value);
      else if (name.startsWith("gauge ")) history.gauges.set(name.slice(6), value);
      else history.counter(name).add(at, value);
    }
  },
  gap: (history, { source, reason, since }) =>
    history.openGap(source) ?? history.gaps.push({ source, reason, from: since, to: Infinity }),
  "gap-end": (history, { at, source }) => Object.assign(history.openGap(source) ?? {}, { to: at }),
  stall: ({ stalls }, event) => stalls.push(event),
  "failed-call": ({ failedCalls }, event) => failedCalls.push(event),
  doubt: ({ doubts }, event) => doubts.push(event),
  tick() {},
  end(history, { events = history.eventCount, realSeconds }) {
    history.hasEnded = true;
    history.realSeconds = realSeconds;
    history.damage =
      events === history.eventCount
        ? undefined
        : `the log holds ${history.eventCount} events, and its run wrote ${events}`;
  },
};

export async function historyOf(events: AsyncIterable<RunEvent> | Iterable<RunEvent>): Promise<History> {
  const history = new History();
  for await (const event of events) history.apply(event);
  return history;
}
