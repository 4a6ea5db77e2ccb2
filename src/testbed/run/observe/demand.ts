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

const succeededIn = ({ status }: Pick<KubeObject, "status">): number => Number(status?.succeeded ?? 0);

interface Total {
  count: number;
  /** With those that finished Jobs have had since it last asked for no pod, which are `settled`. */
  completions?: number;
  settled: number;
  uids: Set<string>;
}

interface Entry extends Wanted {
  workload: string;
  /** An older one, which a watch may bring after a write's reply, is ignored. Infinity once the object is gone. */
  generation: number;
}

export interface DemandOptions {
  objects: Objects;
  labelSelector: string;
  /** Undefined for an object that is not the run's. */
  nameOf(object: { metadata: Metadata }): string | undefined;
}

/**
 * How many pods each of the run's workloads asks for, read from the cluster's objects, whoever changed them. The run's
 * own writes are shown to it as well, so that no step goes by a watch that is a moment behind.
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

  /** What another object controls counts through that one. */
  see(object: { kind: string; metadata: Metadata; spec?: unknown; status?: KubeObject["status"] }): void {
    const { uid = "", generation = 0, deletionTimestamp } = object.metadata;
    const [workload, wanted] = [this.options.nameOf(object), wantedBy(object)];
    if (workload === undefined || !wanted || !speaksForItself(controllerOf(object)?.kind)) return;
    // Whether a pod that ends is still wanted depends on why it does.
    if (deletionTimestamp && object.kind !== "Pod") this.drop(uid);
    else {
      // Each Job's own, as the history knows only the sums of those that overlap.
      const left = (wanted.completions ?? Infinity) - succeededIn(object);
      this.set(uid, { ...wanted, count: Math.max(0, Math.min(wanted.count, left)), workload, generation });
    }
  }

  /** For a Job, `succeeded` of its pods did. */
  drop(uid: string, succeeded = 0): void {
    const entry = this.byUid.get(uid);
    if (entry) this.set(uid, { workload: entry.workload, count: 0, generation: Infinity }, succeeded);
  }

  /** These are all that the workload consists of. */
  seeAll(workload: string, objects: KubeObject[]): void {
    const present = new Set(objects.map(({ metadata }) => metadata.uid));
    if (!this.totals.has(workload) && objects.length === 0)
      this.recorder.emit({ type: "wanted", workload, count: 0 });
    for (const uid of this.totals.get(workload)?.uids ?? []) if (!present.has(uid)) this.drop(uid);
    for (const object of objects) this.see(object);
  }

  private set(uid: string, entry: Entry, succeeded = 0): void {
    const { workload, count, completions, generation } = entry;
    const before = this.byUid.get(uid);
    if (before && generation < before.generation) return;
    this.byUid.set(uid, entry);
    const total = this.totals.get(workload) ?? { count: 0, settled: 0, uids: new Set() };
    this.totals.set(workload, total);
    total.uids[generation === Infinity ? "delete" : "add"](uid);
    if (before?.count === count && before.completions === completions) return;
    total.count += count - (before?.count ?? 0);
    if ((completions ?? before?.completions) !== undefined) {
      // The history counts succeeded pods from 0 again whenever none is wanted.
      const settled = total.count === 0 ? -total.settled : succeeded;
      total.settled += settled;
      total.completions =
        (total.completions ?? 0) + (completions ?? 0) - (before?.completions ?? 0) + settled;
    }
    this.recorder.emit({ type: "wanted", workload, count: total.count, completions: total.completions });
  }

  /** The steps tell of their own changes of load. */
  private onWatch(object: KubeObject, isGone: boolean): void {
    const workload = this.options.nameOf(object);
    if (workload === undefined) return;
    const { emit, clock } = this.recorder;
    const { uid = "", name } = object.metadata;
    const [at, before] = [clock.time(), this.countOf(workload)];
    const end = endOfJob(object.status?.conditions as Condition[] | undefined);
    if (end?.type === "Failed" && this.totals.get(workload)?.uids.has(uid))
      emit({ type: "job-failed", workload, job: name, reason: end.reason ?? "" });
    if (isGone || end) this.drop(uid, succeededIn(object));
    else this.see(object);
    const change = this.countOf(workload) - before;
    // Dated before the change itself, as a step's is.
    if (change !== 0 && !this.writes.get(workload))
      emit({
        type: "load",
        at,
        direction: change > 0 ? "up" : "down",
        seen: { workload, pods: Math.abs(change) },
      });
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
