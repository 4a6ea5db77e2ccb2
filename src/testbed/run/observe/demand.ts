import { hpaKind } from "../../../kube/hpa.js";
import { endOfJob } from "../../../kube/job.js";
import { mirror } from "../../../kube/mirror.js";
import type { Metadata } from "../../../kube/model.js";
import type { Condition } from "../../../kube/node.js";
import type { Kind, KubeObject, Objects } from "../../../kube/objects.js";
import { controllerOf } from "../../../kube/pod.js";
import { wantedBy } from "../../input/workload/workload.js";
import type { Wanted } from "../../input/workload/workload.js";
import type { Emit } from "../../record/events.js";
import { observeHpas } from "./hpas.js";
import { trackGaps } from "./recorder.js";
import type { Recorder } from "./recorder.js";

/** A PodPool's pods have a ConfigMap as their controller, and a CronJob leaves it to its Jobs to ask for pods. */
const speaksForItself = (controller: string | undefined): boolean =>
  controller === undefined || controller === "ConfigMap" || controller === "CronJob";

/** What all the objects of one workload ask for. */
interface Total {
  count: number;
  uids: Set<string>;
}

/** What one object asks for. */
interface Entry extends Wanted {
  workload: string;
  /** A watch may bring an older generation after a write's reply, and that is ignored. A deleted object has Infinity. */
  generation: number;
  /** How many of a Job's pods have succeeded, by its status and by the watch of pods. Either may be ahead. */
  succeeded?: { inStatus: number; seen: number };
}

const podsFor = ({ count, completions = Infinity, succeeded }: Entry): number =>
  Math.max(0, Math.min(count, completions - Math.max(succeeded?.inStatus ?? 0, succeeded?.seen ?? 0)));

export interface DemandOptions {
  objects: Objects;
  labelSelector: string;
  /** Undefined for an object that is not the run's. */
  nameOf(object: { metadata: Metadata }): string | undefined;
}

/**
 * How many pods each of the run's workloads asks for, read from the cluster's objects, whoever changed them. The run's
 * own writes are counted at once as well, so that no step goes by a watch that is a moment behind.
 */
export class Demand {
  private readonly recorder: Recorder;
  private readonly options: DemandOptions;
  private readonly byUid = new Map<string, Entry>();
  private readonly totals = new Map<string, Total>();
  private readonly watches = new Map<string, Promise<unknown>>();
  private readonly writes = new Map<string, number>();
  private brokenWatches = 0;

  constructor(recorder: Recorder, options: DemandOptions) {
    this.recorder = recorder;
    this.options = options;
  }

  countOf(workload: string): number {
    return this.totals.get(workload)?.count ?? 0;
  }

  /** Performs a write of the run's to objects of this kind, which are followed from then on. */
  async writing(workload: string, kind: Kind, write: () => Promise<void>): Promise<void> {
    const count = (step: number): unknown =>
      this.writes.set(workload, (this.writes.get(workload) ?? 0) + step);
    count(1);
    try {
      await this.follow(kind);
      await write();
    } finally {
      count(-1);
    }
  }

  /** An object with a controller counts through its controller. */
  see(object: { kind: string; metadata: Metadata; spec?: unknown; status?: KubeObject["status"] }): void {
    const { uid = "", generation = 0, deletionTimestamp } = object.metadata;
    const workload = this.options.nameOf(object);
    const wanted = wantedBy(object);
    if (workload === undefined || !wanted || !speaksForItself(controllerOf(object)?.kind)) return;
    // Whether a pod that ends is still wanted depends on why it ends.
    if (deletionTimestamp && object.kind !== "Pod") return this.drop(uid);
    const succeeded = {
      inStatus: Number(object.status?.succeeded ?? 0),
      seen: this.byUid.get(uid)?.succeeded?.seen ?? 0,
    };
    this.set(uid, { ...wanted, workload, generation, succeeded });
  }

  drop(uid: string): void {
    const entry = this.byUid.get(uid);
    if (entry) this.set(uid, { workload: entry.workload, count: 0, generation: Infinity });
  }

  /** A Job's status lags behind its pods, and meanwhile the Job would seem to lack a pod that it no longer wants. */
  seeSuccess(jobUid: string, at: number): void {
    const entry = this.byUid.get(jobUid);
    if (!entry?.succeeded) return;
    const succeeded = { ...entry.succeeded, seen: entry.succeeded.seen + 1 };
    this.noticing(entry.workload, at, () => this.set(jobUid, { ...entry, succeeded }, at));
  }

  /** The workload now consists of these objects, and no others. */
  seeAll(workload: string, objects: KubeObject[]): void {
    const present = new Set(objects.map(({ metadata }) => metadata.uid));
    if (!this.totals.has(workload) && objects.length === 0)
      this.recorder.emit({ type: "wanted", workload, count: 0 });
    for (const uid of this.totals.get(workload)?.uids ?? []) if (!present.has(uid)) this.drop(uid);
    for (const object of objects) this.see(object);
  }

  private set(uid: string, entry: Entry, at?: number): void {
    const { workload, generation } = entry;
    const before = this.byUid.get(uid);
    if (before && generation < before.generation) return;
    this.byUid.set(uid, entry);
    const total = this.totals.get(workload) ?? { count: 0, uids: new Set() };
    this.totals.set(workload, total);
    total.uids[generation === Infinity ? "delete" : "add"](uid);
    const change = podsFor(entry) - (before ? podsFor(before) : 0);
    total.count += change;
    if (change !== 0 || !before) this.recorder.emit({ type: "wanted", at, workload, count: total.count });
  }

  /** Records what `update` does to a workload as a change of load, unless a step is making it. Steps tell of their own. */
  private noticing(workload: string, at: number, update: () => void): void {
    const before = this.countOf(workload);
    update();
    const change = this.countOf(workload) - before;
    if (change === 0 || this.writes.get(workload)) return;
    const seen = { workload, pods: Math.abs(change) };
    this.recorder.emit({ type: "load", at, direction: change > 0 ? "up" : "down", seen });
  }

  private onWatch(object: KubeObject, isGone: boolean): void {
    const workload = this.options.nameOf(object);
    if (workload === undefined) return;
    const { emit, clock } = this.recorder;
    const { uid = "", name } = object.metadata;
    const end = endOfJob(object.status?.conditions as Condition[] | undefined);
    if (end?.type === "Failed" && this.totals.get(workload)?.uids.has(uid))
      emit({ type: "job-failed", workload, job: name, reason: end.reason ?? "" });
    this.noticing(workload, clock.time(), () => (isGone || end ? this.drop(uid) : this.see(object)));
  }

  /** Pods come through the watch of all pods. */
  private follow({ apiVersion, kind }: Kind): Promise<unknown> | undefined {
    if (kind === "CronJob") return this.follow({ apiVersion, kind: "Job" });
    const isHpa = kind === hpaKind;
    if (kind === "Pod" || !(isHpa || wantedBy({ kind }))) return undefined;
    const key = isHpa ? kind : `${apiVersion} ${kind}`;
    if (!this.watches.has(key))
      this.watches.set(
        key,
        isHpa ? observeHpas(this.recorder, this.options.labelSelector) : this.watch({ apiVersion, kind }),
      );
    return this.watches.get(key);
  }

  private async watch(kind: Kind): Promise<void> {
    const { objects, labelSelector } = this.options;
    // The watches of all kinds are one source, which has a gap while any of them has.
    const emit: Emit = (event) => {
      this.brokenWatches += event.type === "gap" ? 1 : -1;
      if (event.type === "gap" || this.brokenWatches === 0) this.recorder.emit(event);
    };
    await mirror<KubeObject, KubeObject>(this.recorder.client, {
      ...trackGaps({ ...this.recorder, emit }, "workloads"),
      path: await objects.collectionPath(kind, undefined),
      query: { labelSelector },
      keep({
        metadata: { name, uid, generation, deletionTimestamp, labels, ownerReferences },
        spec,
        status,
      }) {
        const { replicas, parallelism, completions, suspend } = spec ?? {};
        return {
          ...kind,
          metadata: { name, uid, generation, deletionTimestamp, labels, ownerReferences },
          spec: { replicas, parallelism, completions, suspend },
          status: kind.kind === "Job" ? { conditions: status?.conditions, succeeded: status?.succeeded } : {},
        };
      },
      onChange: (now, before) => {
        if (before && before.metadata.uid !== now?.metadata.uid) this.onWatch(before, true);
        if (now) this.onWatch(now, false);
      },
    });
  }
}
