import { keys } from "../config/keys.js";
import type { StringMap } from "../config/node.js";
import { isFields } from "../config/yaml.js";
import type { Fields } from "../config/yaml.js";
import { InputError, messageOf } from "../errors.js";
import { hasStatus } from "../kube/api-error.js";
import { apply } from "../kube/apply.js";
import type { KubeObject, Objects } from "../kube/objects.js";
import { retrying } from "../kube/retry.js";
import { applyPool, deletePool, listMembers } from "./converge.js";
import { idOf } from "./workload.js";
import type { Workload } from "./workload.js";

/** Labels an object, and the pod and Job templates in it. */
function labelled(object: Fields, labels: StringMap): Fields {
  const metadata = isFields(object.metadata) ? object.metadata : {};
  const result: Fields = {
    ...object,
    metadata: { ...metadata, labels: { ...(metadata.labels as StringMap), ...labels } },
  };
  if (!isFields(object.spec)) return result;
  const spec = { ...object.spec };
  for (const key of ["template", "jobTemplate"])
    if (isFields(spec[key])) spec[key] = labelled(spec[key], labels);
  return { ...result, spec };
}

/** The workloads of one run. It takes over nothing that was there before, so it can remove all that it made. */
export class WorkloadSet {
  readonly applied = new Map<string, Workload>();
  private readonly objects: Objects;
  private readonly runId: string;
  private readonly partitions: string[];

  constructor(objects: Objects, runId: string, partitions: string[]) {
    this.objects = objects;
    this.runId = runId;
    this.partitions = partitions;
  }

  async apply(workload: Workload, signal: AbortSignal): Promise<void> {
    const { objects } = this;
    if (!this.applied.has(idOf(workload))) {
      const existing =
        "pool" in workload
          ? await listMembers(objects, workload.pool)
          : [await objects.get(workload.manifest)];
      if (existing.some((object) => object && object.metadata.labels?.[keys.run] !== this.runId)) {
        if (workload.kind === "Namespace") return;
        throw new Error(
          `${workload.source}: ${idOf(workload)} already exists in the cluster; remove it, or rename the scenario's.`,
        );
      }
    }
    this.applied.set(idOf(workload), workload);
    const labels = { [keys.run]: this.runId };
    if ("pool" in workload) {
      await applyPool(objects, workload.pool, { partitions: this.partitions, labels }, signal);
      return;
    }
    const target = await objects.pathOf(workload.manifest);
    const body = labelled({ ...workload.manifest }, labels);
    await retrying(() => apply<KubeObject>(objects.client, target, body), { withinMs: 5000 }).catch(
      (cause: unknown) => {
        // A manifest with an unknown field is answered with 500.
        if (!hasStatus(cause, 400, 404, 422, 500)) throw cause;
        throw new InputError(
          `${workload.source}: ${idOf(workload)}: ${messageOf(cause)}. Correct the manifest.`,
          { cause },
        );
      },
    );
  }

  async remove(workload: Workload): Promise<void> {
    if (!this.applied.has(idOf(workload))) return;
    await ("pool" in workload
      ? deletePool(this.objects, workload.pool)
      : this.objects.remove(workload.manifest));
    this.applied.delete(idOf(workload));
  }
}
