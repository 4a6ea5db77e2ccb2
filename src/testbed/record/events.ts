import { z } from "zod";
import { decisionKinds } from "../../autoscaler/decision-kinds.js";
import { appliedSchema } from "./applied.js";

const text = z.string();
const number = z.number();
const flag = z.boolean();
const strings = z.record(text, text);
const amounts = z.record(text, number);
const taint = z.object({ key: text, value: text.optional(), effect: text });
const requirement = z.object({ key: text, operator: text, values: z.array(text).optional() });
const term = z.object({
  matchExpressions: z.array(requirement).optional(),
  matchFields: z.array(requirement).optional(),
});

const counters = {
  loops: number,
  loopSeconds: number,
  scaledUpNodes: number,
  providerCalls: number,
  providerSeconds: number,
  autoscalerCpuSeconds: number,
  /** The time for which the autoscaler and the provider could have run, and other work had the processors. Only a lab on Linux can tell. */
  starvedSeconds: number,
};
export type CounterName = keyof typeof counters;
export const counterNames = Object.keys(counters) as CounterName[];

/**
 * What a run reads, and can fail to read: the watches of Nodes, of Pods, of workloads' sizes and of Kubernetes Events;
 * the provider's and the autoscaler's metrics; and the autoscaler's log.
 */
export const sources = ["nodes", "pods", "workloads", "events", "provider", "autoscaler", "log"] as const;
export type Source = (typeof sources)[number];

/** No run is "scaled" any more, but stored ones are. */
export const clockKinds = ["real", "scaled", "skipping"] as const;
export type ClockKind = (typeof clockKinds)[number];

/** The resources whose use a run can hold against requests. */
export const usedResources = ["cpu", "memory"] as const;
export type UsedResource = (typeof usedResources)[number];

export const thresholdSchema = z.object({
  /** Absent for the whole run; otherwise `phases.NAME`, `workloads.NAME`, `groups.NAME` or `zones.NAME`. */
  scope: text.optional(),
  figure: text,
  min: number.optional(),
  max: number.optional(),
});

const group = z.object({
  id: text,
  min: number,
  max: number,
  labels: strings,
  taints: z.array(taint),
  allocatable: amounts,
  /** Absent in the log of an earlier release. */
  capacity: amounts.optional(),
  pricePerHour: number,
  hasDevices: flag,
  /** The group's simulation settings, with times in milliseconds. */
  behaviour: z.record(text, z.unknown()),
  /** What the cloud picks from, if the group lists any. `labels` are those of a node there. */
  offerings: z.array(z.object({ place: text, labels: strings, allocatable: amounts })).optional(),
  /** The template that the autoscaler is shown, if that differs from the nodes. */
  advertised: z
    .object({ labels: strings, taints: z.array(taint), allocatable: amounts, capacity: amounts.optional() })
    .optional(),
  /** The nodes have the provider's GPU label, so the autoscaler takes them as unready until they offer a GPU. */
  hasGpuLabel: flag.optional(),
  /** The capacity of each of the group's zones that has a limit. */
  zoneCapacities: amounts.optional(),
});
export type GroupFacts = z.output<typeof group>;

/** What scheduling and draining depend on. Pods that agree in all of it share one. */
const shape = z.object({
  requests: amounts,
  labels: strings.optional(),
  controller: text.optional(),
  nodeSelector: strings.optional(),
  terms: z.array(term).optional(),
  tolerations: z
    .array(z.object({ key: text, operator: text, value: text, effect: text }).partial())
    .optional(),
  priority: number.optional(),
  neverPreempts: flag.optional(),
  /** The seconds of its pod-scale-up-delay annotation. */
  scaleUpDelay: number.optional(),
  provisioningRequest: text.optional(),
  safeToEvict: text.optional(),
  localVolume: text.optional(),
  hasDeviceClaims: flag.optional(),
  gate: text.optional(),
  scheduler: text.optional(),
  /** The pod's required anti-affinity. A term without `namespaces` is about all of them. */
  antiAffinity: z
    .array(
      z.object({ topologyKey: text, selector: z.array(requirement), namespaces: z.array(text).optional() }),
    )
    .optional(),
  /** The topology keys of its required pod affinity, and of its spreads that must hold. */
  affinityKeys: z.array(text).optional(),
  spreadKeys: z.array(text).optional(),
  /** Those of its spreads that are over more than single nodes, and count nodes in the default way. */
  spreads: z
    .array(
      z.object({
        topologyKey: text,
        maxSkew: number,
        minDomains: number.optional(),
        selector: z.array(requirement),
      }),
    )
    .optional(),
  hasVolumeClaims: flag.optional(),
  hasHostPorts: flag.optional(),
});
export type PodShape = z.output<typeof shape>;

const instancesSchema = z.record(
  text,
  z.object({
    booting: number,
    neverRegister: number,
    /** By place, what those instances cost in an hour. An earlier provider does not say. */
    prices: amounts.optional(),
    failed: amounts,
    examples: strings,
  }),
);

/** What a real cluster had. Each count holds until the next, and a group has none before its first. */
const observedNodes = {
  /** The Unix time from which the others count, if it is known. */
  date: number.optional(),
  /** The times for which it is known. */
  spans: z.array(z.object({ from: number, to: number })),
  /** A count without a group is the whole cluster's. */
  counts: z.array(z.object({ group: text.optional(), points: z.array(z.tuple([number, number])) })),
};
export type ObservedNodes = z.output<z.ZodObject<typeof observedNodes>>;

const event = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  fields: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; at: z.ZodNumber } & Shape> =>
  z.object({ type: z.literal(type), at: number, ...fields });

export const eventSchema = z.discriminatedUnion("type", [
  event("run", {
    version: z.literal(
      1,
      "not a format that this release reads; use the release that wrote it, or a newer one",
    ),
    name: text,
    startedAt: text,
    seed: number,
    /** What divided the timers of a scaled run. It is 1 for any other. */
    speed: number,
    /** Absent in a log from before time could be skipped. */
    clock: z.enum(clockKinds).optional(),
    /** The skipping clock was held to this many times real time. */
    speedLimit: number.optional(),
    versions: z.record(text, text.nullable()),
    hasAutoscaler: flag,
    /** The start of the SHA-256 of its binary, in a lab. */
    autoscalerDigest: text.optional(),
    /** Empty if they are not known. */
    autoscalerFlags: z.array(text),
    /** Each flag that its binary has, with its default. Absent if there was no binary to ask. */
    autoscalerDefaults: strings.optional(),
    /** Whether the autoscaler's log is read. */
    hasLog: flag.optional(),
    /** Whether a figure of the autoscaler's loops is asked for. */
    measuresLoops: flag.optional(),
    /** Whether the scenario gives any of the provider's calls a simulated latency. */
    hasLatency: flag.optional(),
    partitions: z.array(text),
    settings: strings,
    /** Absent in the log of an earlier release. */
    applied: appliedSchema.optional(),
    thresholds: z.array(thresholdSchema),
    measureFrom: text.optional(),
    hasSetup: flag.optional(),
    /** A warm-up counts as the end of the setup. */
    hasWarmUp: flag.optional(),
    strict: flag.optional(),
    /** The label of its variant, for a run in the directory of a sweep. */
    variant: text.optional(),
  }),
  event("groups", { groups: z.array(group) }),
  /** The offerings whose price an import guessed, each with its instance type. */
  event("guessed-prices", { offerings: z.array(z.object({ group: text, place: text, type: text })) }),
  event("step", {
    title: text,
    name: text.optional(),
    startsPhase: flag,
    isSetup: flag.optional(),
  }),
  /** At the end of a setup, the autoscaler runs for this long before the steps begin. */
  event("scan-offset", { seconds: number }),
  /** Whether the cluster had settled as measuring began. */
  event("measuring", { isSettled: flag }),
  event("step-end", { error: text.optional() }),
  /** The autoscaler starts after a setup, and only then is the version of its binary known. */
  event("autoscaler-started", {
    version: text.optional(),
    digest: text.optional(),
    flags: z.array(text).optional(),
  }),
  /** `seen` is set for a change that no step made, but an HPA, a Job or someone else. */
  event("load", {
    direction: z.enum(["up", "down"]),
    seen: z.object({ workload: text, pods: number }).optional(),
  }),
  /** How many pods a workload asks for, whoever set that. */
  event("wanted", {
    workload: text,
    count: number,
    /** Only older logs have this. Their `count` may not yet allow for the pods that have succeeded. */
    completions: number.optional(),
  }),
  /** Comes before the fall in what its workload wants. */
  event("job-failed", { workload: text, job: text, reason: text }),
  /** From now on the cores that a workload uses in all, or an external metric, are `value` and grow by `perSecond`. */
  event("traffic", { series: text, isExternal: flag.optional(), value: number, perSecond: number }),
  /**
   * What a workload uses from now on: the cores of all its pods, or the bytes of its fullest pod. Straight lines join
   * the points, whose times count from `at`, and the last value stays.
   */
  event("usage", {
    workload: text,
    resource: z.enum(usedResources),
    points: z.array(z.tuple([number, number])),
  }),
  /** The times in this event count from `at`. */
  event("observed", observedNodes),
  /** A change of load was made this many seconds after its time. */
  event("lag", { seconds: number }),
  event("shape", { id: number, shape }),
  event("pod", {
    id: text,
    shape: number,
    /** A pod without a workload is not the run's. */
    workload: text.optional(),
    /** Is set if the run saw the pod late. */
    since: number.optional(),
    /** The longest that the pod or its whole Job works, if that then finishes and no CronJob brings it back. */
    runsFor: number.optional(),
    /** The ids of its PersistentVolumeClaims. */
    claims: z.array(text).optional(),
  }),
  /** The scheduler keeps room for the pod on this node, as after a preemption. Without a node, it no longer does. */
  event("pod-nominated", { id: text, node: text.optional() }),
  /** By its name in the lab, what the setup's placement calls each node. */
  event("placed", { dumpNames: strings }),
  /** The pods that the setup's placement has no node for. */
  event("pending-in-dump", { ids: z.array(text) }),
  /** The pods that the placement holds unready, as they were in the dump. */
  event("unready-in-dump", { ids: z.array(text) }),
  event("pod-bound", { id: text, node: text, since: number.optional() }),
  event("pod-running", { id: text }),
  /** A pod that `isStopping` keeps its room on the node until it is gone. */
  event("pod-ended", {
    id: text,
    how: z.enum(["succeeded", "failed", "evicted", "preempted", "deleted"]),
    isStopping: flag.optional(),
  }),
  event("pod-gone", { id: text }),
  /** A node without a group is not the provider's. */
  event("node", {
    name: text,
    group: text.optional(),
    /** `TEMPLATE/ZONE`. Absent in a log from before a group could span zones. */
    place: text.optional(),
    pricePerHour: number,
    allocatable: amounts,
    since: number.optional(),
    /** When it was asked for, if it took time to boot. */
    launchedAt: number.optional(),
  }),
  event("node-state", { name: text, isReady: flag, taints: z.array(text), marks: strings }),
  event("node-gone", { name: text }),
  event("budget", {
    id: text,
    matchLabels: strings.optional(),
    matchExpressions: z.array(requirement).optional(),
    allowed: number.nullable(),
    /** The rest is set only if it allows no eviction. This many of its pods are not Ready. */
    unready: number.optional(),
    /** It would allow none if all its pods were Ready, either. */
    isTight: flag.optional(),
    /** Why its controller cannot work out what it allows. */
    error: text.optional(),
  }),
  /** A claim's volume can be used on the nodes that meet one of `terms`, or on any if there are none. Without `terms`, the claim has no volume any more. */
  event("volume", { claim: text, terms: z.array(term).optional() }),
  /** A DaemonSet without a shape is gone. */
  event("daemon-set", { id: text, shape: shape.optional() }),
  event("fault", { label: text }),
  /** Something that the autoscaler, or an HPA, said it did. Several of its channels may tell of the same thing. */
  event("decision", {
    channel: z.enum(["event", "log", "status"]),
    kind: z.enum(decisionKinds),
    reason: text,
    message: text,
    group: text.optional(),
    subject: text.optional(),
    count: number.optional(),
  }),
  /** The latest word of some program on a pod, node, group or workload, or on the whole cluster. */
  event("note", {
    by: z.enum(["autoscaler", "scheduler", "controller"]),
    subject: text,
    reason: text,
    message: text,
    /** In a note on a node, the pod that could move nowhere else. */
    pod: text.optional(),
  }),
  /** Why the autoscaler would not add a node of that group for a pod that went on waiting. */
  event("turned-down", { pod: text, group: text, message: text }),
  /** An error in the autoscaler's log, or a warning among its Events, that tells of no decision. Of like errors that fail no loop, one is kept in 30 s. */
  event("autoscaler-error", { message: text, failsLoop: flag, isAskedFor: flag }),
  /** The growth of the autoscaler's count of loops that ended in an error, by the types that it gave those errors. */
  event("failed-loops", { count: number, errorTypes: z.array(text), since: number }),
  /** The autoscaler became a new process after `since`. A step says so of its own restart, and the metrics of any. */
  event("restart", { since: number, toldBy: z.enum(["step", "metrics"]) }),
  event("status", {
    isHalted: flag,
    groups: z.record(text, z.object({ isHealthy: flag, backoff: text.optional() })),
  }),
  event("instances", { groups: instancesSchema }),
  /** What has changed since the last sample of a program's Prometheus metrics. */
  event("metrics", {
    source: z.enum(["provider", "autoscaler"]),
    /** How much each counter has grown. */
    values: z.object(counters).partial(),
    /** By group. */
    failedLaunches: amounts.optional(),
    isInCooldown: flag.optional(),
    /** The slowest of the loops that have ended took longer than this, by the buckets of its histogram. */
    slowestLoopSeconds: number.optional(),
    /** The provider's time on calls that a loop waits for, by the seconds into the loop from which it was spent. */
    loopWait: amounts.optional(),
    /** The growth of the autoscaler's time in each function, by its own label. */
    functionSeconds: amounts.optional(),
    /** What the autoscaler has resident now, if a loop has ended. */
    memoryBytes: number.optional(),
  }),
  event("gap", { source: z.enum(sources), reason: text, since: number }),
  event("gap-end", { source: z.enum(sources) }),
  /** A program that stood still from `since` until now, unasked. "runner" is the run itself. */
  event("stall", { program: text, since: number }),
  /** A call that failed or timed out, unasked, no earlier than `since`. */
  event("failed-call", { program: text, message: text, since: number }),
  /** Something that the scenario asks for is not as it would be in a cluster, from now on. */
  event("doubt", { note: text }),
  /** Import found the model unlike its dump. `check` is one of `checkNames`. */
  event("difference", { check: text, note: text }),
  /** The autoscaler's clock is held back, as its coming loops can decide nothing. */
  event("loops-paused", {}),
  /** Its clock has caught up, and so many loops did not run. */
  event("loops-resumed", { leftOut: number }),
  /** Written now and then, so that the log of a killed run says how long it lasted. */
  event("tick", {}),
  /** `events` counts the lines of the log, this one included. `realSeconds` is how long the steps took on the machine. */
  event("end", { events: number.optional(), realSeconds: number.optional() }),
]);

/** One line of `events.jsonl`. Times are simulated seconds since the first step began. */
export type RunEvent = z.output<typeof eventSchema>;
export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

type WithoutTime<Event> = Event extends RunEvent ? Omit<Event, "at"> & { at?: number } : never;
/** An event that is stamped with the present, unless it says when it happened. */
export type NewEvent = WithoutTime<RunEvent>;
export type Emit = (event: NewEvent) => void;
