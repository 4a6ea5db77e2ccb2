import { digestOf } from "../../../base/digest.js";
import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import type { Objects } from "../../../kube/objects.js";
import type { Pod } from "../../../kube/pod.js";
import { labelled, pacedAt } from "../../input/workload/manifest.js";
import { demandOf, idOf } from "../../input/workload/workload.js";
import type { Workload } from "../../input/workload/workload.js";
import type { Emit } from "../../record/events.js";
import { applyPool, deletePool, listMembers } from "./converge.js";

export interface WorkloadSetOptions {
  objects: Objects;
  runId: string;
  partitions: string[];
  /** By workload id, the name that its figures go by. */
  names: Map<string, string>;
  emit: Emit;
  speed: number;
}

/** The workloads of one run. It takes over nothing that was there before, so all that has its label can be removed. */
export class WorkloadSet {
  readonly applied = new Map<string, Workload>();
  readonly objects: Objects;
  private readonly options: WorkloadSetOptions;
  private readonly namesByLabel = new Map<string, string>();

  constructor(options: WorkloadSetOptions) {
    this.options = options;
    this.objects = options.objects;
  }

  /** The labels that make a pod count under `name`. */
  labelsFor(name: string): StringMap {
    const value = digestOf(name);
    this.namesByLabel.set(value, name);
    return { [keys.run]: this.options.runId, [keys.workload]: value };
  }

  /** Undefined for a pod that is not the run's. */
  nameOf({ metadata: { labels = {} } }: Pod): string | undefined {
    return labels[keys.run] === this.options.runId
      ? this.namesByLabel.get(labels[keys.workload] ?? "")
      : undefined;
  }

  async apply(workload: Workload, signal: AbortSignal): Promise<void> {
    const { objects, runId, partitions, emit, speed } = this.options;
    const id = idOf(workload);
    if (!this.applied.has(id)) {
      const existing =
        "pool" in workload
          ? await listMembers(objects, workload.pool)
          : [await objects.get(workload.manifest)];
      if (existing.some((object) => object && object.metadata.labels?.[keys.run] !== runId)) {
        if (workload.kind === "Namespace") return;
        throw new Error(
          `${workload.source}: ${id} already exists in the cluster; remove it, or rename the scenario's.`,
        );
      }
    }
    this.applied.set(id, workload);
    const [name, demand] = [this.figureName(workload), demandOf(workload)];
    if (demand) emit({ type: "wanted", workload: name, ...demand });
    const labels = this.labelsFor(name);
    if ("pool" in workload)
      await applyPool(
        objects,
        { ...workload.pool, template: pacedAt(speed, workload.pool.template) },
        { partitions, labels },
        signal,
      );
    else
      await objects.apply(
        workload.manifest,
        pacedAt(speed, labelled(workload.manifest, labels)),
        `${workload.source}: ${id}`,
      );
  }

  async remove(workload: Workload): Promise<void> {
    if (!this.applied.has(idOf(workload))) return;
    if (demandOf(workload))
      this.options.emit({ type: "wanted", workload: this.figureName(workload), count: 0 });
    await ("pool" in workload
      ? deletePool(this.objects, workload.pool)
      : this.objects.remove(workload.manifest));
    this.applied.delete(idOf(workload));
  }

  private figureName(workload: Workload): string {
    return this.options.names.get(idOf(workload)) ?? workload.name;
  }
}
