import { sumOf } from "../../../base/sum.js";
import { keys } from "../../../cloud/config/keys.js";
import { placeOf } from "../../../cloud/config/offerings.js";
import { zoneIn } from "../../../cloud/config/zones.js";
import { parseLateResources } from "../../../cloud/fleet/late-resources.js";
import type { EventOf, GroupFacts, PodShape } from "../../record/events.js";
import { Curve } from "./curve.js";
import { Displacements } from "./displacements.js";
import { entryOf, Tallies } from "./tallies.js";
import { candidateTaint, deletionTaint } from "./tally.js";
import type { LevelName, NodeLife, PodLife } from "./tally.js";
import { WorkloadDemand } from "./workload-demand.js";

const isUnneeded = (taints: string[]): boolean =>
  taints.includes(candidateTaint) || taints.includes(deletionTaint);

/** Follows each pod and node, and keeps the tallies that figures are read from. */
export class ClusterState extends Tallies {
  /** The latest pod and node of each name, gone or not. */
  readonly pods = new Map<string, PodLife>();
  readonly nodes = new Map<string, NodeLife>();
  /** Groups that were removed from the configuration stay. */
  readonly groups = new Map<string, GroupFacts>();
  /** The groups as they were at the start, and after each change. */
  readonly groupChanges: EventOf<"groups">[] = [];
  readonly shapes = new Map<number, PodShape>();
  readonly budgets = new Map<string, EventOf<"budget">>();
  readonly daemonSets = new Map<string, PodShape>();
  /** By claim, where its volume can be used. */
  readonly volumes = new Map<string, NonNullable<EventOf<"volume">["terms"]>>();
  readonly failedJobs: EventOf<"job-failed">[] = [];
  /** The pods of a setup that stand for those which had no node in the dump. */
  readonly pendingInDump = new Set<PodLife>();
  /** The pods of a setup that stand for those which the dump shows to stay unready. */
  readonly unreadyInDump = new Set<PodLife>();
  /** What the external metrics API serves, by series. */
  readonly externalMetrics = new Map<string, Curve>();
  /** When a pod of the run last lost its node. */
  strandedAt = -Infinity;
  /** When an evicted pod that took time to stop was last gone. */
  slowStopAt = -Infinity;
  private readonly demands = new Map<string, WorkloadDemand>();
  private readonly displacements = new Displacements();
  private launching: Pick<NodeLife, "group" | "place" | "pricePerHour">[] = [];
  private readonly emptyNodes = new Map<string, number>();

  constructor(
    private readonly watcher: {
      /** Told whenever a node comes, goes, or changes in its state or its pods. */
      onNode(node: NodeLife, at: number): void;
      isExpendable(shape: PodShape): boolean;
    },
  ) {
    super();
  }

  setGroups(event: EventOf<"groups">): void {
    const { at, groups } = event;
    this.groupChanges.push(event);
    for (const group of groups) {
      this.groups.set(group.id, group);
      this.countEmpty(group.id, 0, at);
      for (const { labels } of group.offerings ?? [group]) this.zoneTallies(zoneIn(labels));
    }
  }

  /** An instance costs from its launch, also if it never gets a Node. Returns the price per hour of all that have none yet. */
  setLaunching({ at, groups }: EventOf<"instances">): number {
    for (const launch of this.launching) this.charge(launch, -launch.pricePerHour, at);
    this.launching = Object.entries(groups).flatMap(([group, { booting, neverRegister, prices }]) => {
      const { pricePerHour = 0, labels } = this.groups.get(group) ?? {};
      const byPlace = prices ?? { [placeOf("", zoneIn(labels))]: (booting + neverRegister) * pricePerHour };
      return Object.entries(byPlace).map(([place, price]) => ({ group, place, pricePerHour: price }));
    });
    for (const launch of this.launching) this.charge(launch, launch.pricePerHour, at);
    return sumOf(this.launching, ({ pricePerHour }) => pricePerHour);
  }

  want(event: EventOf<"wanted">): void {
    this.demandOf(event.workload).want(event);
    this.balance(event.workload, event.at);
  }

  leavePending({ ids }: EventOf<"pending-in-dump">): void {
    for (const pod of ids.flatMap((id) => this.pods.get(id) ?? [])) this.pendingInDump.add(pod);
  }

  leaveUnready({ ids }: EventOf<"unready-in-dump">): void {
    for (const pod of ids.flatMap((id) => this.pods.get(id) ?? [])) this.unreadyInDump.add(pod);
  }

  failJob(event: EventOf<"job-failed">): void {
    this.failedJobs.push(event);
    this.demandOf(event.workload).giveUp();
  }

  turnTraffic(event: EventOf<"traffic">): void {
    const { series, isExternal } = event;
    const curve = isExternal
      ? entryOf(this.externalMetrics, series, () => new Curve())
      : this.trafficOf(series).demand;
    curve.turn(event);
  }

  addPod({ at, id, shape: shapeId, workload, since, runsFor, claims }: EventOf<"pod">): void {
    const shape = this.shapes.get(shapeId) ?? { requests: {} };
    const pod: PodLife = {
      id,
      shape,
      workload,
      isDaemon: shape.controller === "DaemonSet",
      isExpendable: this.watcher.isExpendable(shape),
      runsFor,
      claims,
      bornAt: since ?? at,
    };
    const before = this.pods.get(id);
    this.pods.set(id, pod);
    if (workload === undefined || pod.isDaemon) return;
    for (const tally of [this.total, this.workloadTally(workload)]) tally.pods.push(pod);
    this.demandOf(workload).add(pod, before, this.workloadTally(workload));
    this.balance(workload, at);
  }

  nominatePod({ id, node: name }: EventOf<"pod-nominated">): void {
    const pod = this.pods.get(id);
    const node = this.nodes.get(name ?? "");
    if (pod) pod.nominatedNode = name;
    if (pod && node) this.countDown(this.displacements.seeNomination(pod, node));
  }

  bindPod({ at, id, node: name, since }: EventOf<"pod-bound">): void {
    const pod = this.pods.get(id);
    if (!pod || pod.endedAt !== undefined) return;
    // The two watches keep no common order, so the node may not have been reported yet.
    const node = entryOf(this.nodes, name, () => this.blankNode(name, at));
    Object.assign(pod, { node, boundAt: since ?? at });
    this.place(pod, node, 1, at);
    if (pod.workload !== undefined && !pod.isDaemon) {
      for (const tally of this.talliesOf(node)) tally.pods.push(pod);
      this.demandOf(pod.workload).bind(pod);
      this.countDown(this.displacements.seeBinding(pod, node));
      this.changePod(pod, at, { bound: 1 });
    }
    if (node.goneAt !== undefined) this.endPod(pod, at, "stranded");
  }

  startPod({ at, id }: EventOf<"pod-running">): void {
    const pod = this.pods.get(id);
    if (!pod?.node || pod.endedAt !== undefined || pod.runningAt !== undefined) return;
    pod.runningAt = at;
    if (pod.workload !== undefined) this.demands.get(pod.workload)?.start(pod);
    this.changePod(pod, at, { running: 1, runningCpu: pod.shape.requests.cpu ?? 0 });
  }

  endPod(pod: PodLife | undefined, at: number, how: PodLife["how"], isStopping = false): void {
    if (!isStopping) this.releasePod(pod, at);
    if (pod?.how === "stranded" && pod.workload !== undefined) this.demands.get(pod.workload)?.clear(pod);
    if (!pod || pod.endedAt !== undefined) return;
    Object.assign(pod, { endedAt: at, how });
    if (isStopping && pod.node && !pod.isDaemon) this.countTenants(pod.node, at, 0, 1);
    if (pod.workload === undefined || pod.isDaemon) return;
    this.countDown(this.displacements.seeEnd(pod));
    this.demandOf(pod.workload).end(pod);
    if (how === "stranded") this.strandedAt = at;
    const evictions = how === "evicted" ? 1 : 0;
    const places = pod.node ? this.talliesOf(pod.node) : [];
    for (const tally of places) tally.evictions.add(at, evictions);
    this.changePod(pod, at, {
      bound: pod.node ? -1 : 0,
      ...(pod.runningAt !== undefined && { running: -1, runningCpu: -(pod.shape.requests.cpu ?? 0) }),
      evictions,
    });
  }

  /** Frees the pod's room on its node, if it still takes any. */
  releasePod(pod: PodLife | undefined, at: number): void {
    if (!pod?.node?.pods.has(pod)) return;
    // Even a pod that stops at once is seen to go a moment after its eviction.
    if (pod.how === "evicted" && !pod.isDaemon && at - (pod.endedAt ?? at) > 2) this.slowStopAt = at;
    this.place(pod, pod.node, -1, at);
  }

  addNode({ at, name, group, pricePerHour, allocatable, since, ...event }: EventOf<"node">): void {
    const place = event.place ?? placeOf("", zoneIn(this.groups.get(group ?? "")?.labels));
    const known = this.nodes.get(name);
    const node = known && known.goneAt === undefined ? known : this.blankNode(name, at);
    const early = [...node.pods];
    for (const pod of early) this.place(pod, node, -1, at);
    this.nodes.set(
      name,
      Object.assign(node, {
        group,
        place,
        pricePerHour,
        allocatable,
        launchedAt: event.launchedAt,
        bornAt: since ?? at,
      }),
    );
    this.countNode(node, 1, node.bornAt);
    this.watcher.onNode(node, node.bornAt);
    for (const pod of early) {
      this.place(pod, node, 1, at);
      if (pod.workload !== undefined && !pod.isDaemon)
        for (const tally of this.talliesOf(node)) tally.pods.push(pod);
    }
  }

  changeNode({ at, name, isReady, taints, marks }: EventOf<"node-state">): void {
    const node = this.nodes.get(name);
    if (!node) return;
    const isNoticed = !node.wasInterrupted && taints.includes(keys.noticeTaint);
    this.changeGroup(node, at, {
      ready: Number(isReady) - Number(node.isReady),
      becameReady: Number(isReady && node.readyAt === undefined),
      interruptions: Number(isNoticed),
      unneeded: Number(isUnneeded(taints)) - Number(isUnneeded(node.taints)),
    });
    Object.assign(node, { isReady, taints, marks, wasInterrupted: node.wasInterrupted || isNoticed });
    if (isReady) node.readyAt ??= at;
    if (isNoticed) node.noticedAt = at;
    for (const [resource, since] of node.lateResources ?? [])
      node.lateResources?.set(resource, Math.min(since, at));
    for (const late of parseLateResources(marks[keys.lateResources]))
      (node.lateResources ??= new Map()).set(late.name, Infinity);
    this.watcher.onNode(node, at);
  }

  removeNode({ at, name }: EventOf<"node-gone">): void {
    const node = this.nodes.get(name);
    if (!node || node.goneAt !== undefined) return;
    const isLost = node.wasInterrupted && !node.taints.includes(deletionTaint);
    for (const pod of node.pods) this.endPod(pod, at, "stranded");
    this.countNode(node, -1, at);
    this.changeGroup(node, at, {
      ready: -Number(node.isReady),
      unneeded: -Number(isUnneeded(node.taints)),
      [isLost ? "losses" : "removals"]: 1,
    });
    Object.assign(node, { goneAt: at, isReady: false });
    this.watcher.onNode(node, at);
  }

  /** The time that a pod spent waiting during the setup is in no figure. */
  restartWaits(at: number): void {
    for (const pod of this.total.pods) if (!pod.node && pod.endedAt === undefined) pod.bornAt = at;
  }

  /** A preempted pod is known to be down for an outage only later, so it may belong before others. */
  private countDown(pods: PodLife[]): void {
    for (const pod of pods) {
      const { workload = "", lostNode, endedAt: at = 0 } = pod;
      if (!lostNode) continue;
      for (const { displaced } of [this.total, this.workloadTally(workload), ...this.talliesOf(lostNode)])
        displaced.splice(displaced.findLastIndex((each) => each.at <= at) + 1, 0, { at, pod, lostNode });
    }
  }

  private demandOf(workload: string): WorkloadDemand {
    return entryOf(this.demands, workload, () => new WorkloadDemand());
  }

  private blankNode(name: string, at: number): NodeLife {
    const state = {
      isReady: false,
      taints: [],
      marks: {},
      wasInterrupted: false,
      pods: new Set<PodLife>(),
      requested: {},
      daemonRequested: {},
      tenants: 0,
      stopping: 0,
      isEmpty: true,
    };
    return {
      name,
      group: undefined,
      place: placeOf(),
      pricePerHour: 0,
      allocatable: {},
      bornAt: at,
      changedAt: at,
      ...state,
    };
  }

  private changePod(
    { workload, isDaemon }: PodLife,
    at: number,
    amounts: Partial<Record<LevelName, number>>,
  ): void {
    if (workload === undefined || isDaemon) return;
    this.change([this.workloadTally(workload)], at, amounts);
    this.balance(workload, at);
  }

  /** Each workload is balanced alone, so that its surplus cannot hide another workload's lack. */
  private balance(workload: string, at: number): void {
    const tally = this.workloadTally(workload);
    this.change([tally], at, this.demandOf(workload).balance(tally, at));
  }

  private countNode(node: NodeLife, sign: 1 | -1, at: number): void {
    const { cpu = 0, memory = 0 } = node.allocatable;
    this.changeGroup(node, at, {
      nodes: sign,
      cpu: sign * cpu,
      memory: sign * memory,
    });
    this.charge(node, sign * node.pricePerHour, at);
    if (node.group !== undefined) this.countEmpty(node.group, sign * Number(node.isEmpty), at);
  }

  private countEmpty(group: string, step: number, at: number): void {
    const tally = this.groupTally(group);
    const empty = (this.emptyNodes.get(group) ?? 0) + step;
    this.emptyNodes.set(group, empty);
    const emptyAboveMin = Math.max(
      0,
      Math.min(empty, tally.nodes.value - (this.groups.get(group)?.min ?? 0)),
    );
    this.change([tally], at, { emptyAboveMin: emptyAboveMin - tally.emptyAboveMin.value });
  }

  private place(pod: PodLife, node: NodeLife, sign: 1 | -1, at: number): void {
    node.pods[sign > 0 ? "add" : "delete"](pod);
    if (node.goneAt !== undefined) return;
    if (sign < 0) node.freedAt = at;
    for (const sums of pod.isExpendable
      ? []
      : pod.isDaemon
        ? [node.requested, node.daemonRequested]
        : [node.requested])
      for (const [name, amount] of Object.entries(pod.shape.requests))
        sums[name] = (sums[name] ?? 0) + sign * amount;
    const { cpu = 0, memory = 0 } = pod.shape.requests;
    if (pod.workload !== undefined)
      this.changeGroup(node, at, { usedCpu: sign * cpu, usedMemory: sign * memory });
    if (!pod.isDaemon) this.countTenants(node, at, sign, pod.endedAt === undefined ? 0 : sign);
    this.watcher.onNode(node, at);
  }

  private countTenants(node: NodeLife, at: number, tenants: number, stopping: number): void {
    const wasEmpty = node.isEmpty;
    node.tenants += tenants;
    node.stopping += stopping;
    node.isEmpty = node.tenants === node.stopping && !node.wasInterrupted;
    node.changedAt = at;
    if (node.group !== undefined) this.countEmpty(node.group, Number(node.isEmpty) - Number(wasEmpty), at);
  }
}
