import { InputError } from "../../../base/errors.js";
import { sumOf } from "../../../base/sum.js";
import { someOf } from "../../../base/wording.js";
import { hpaKind, isOnCpu, metricsOf } from "../../../kube/hpa.js";
import type { KubeObject } from "../../../kube/objects.js";
import { endOf } from "../prometheus/period.js";
import type { Past } from "../prometheus/recording.js";
import { targetIdsOf } from "./hpas.js";
import type { HpaFacts } from "./hpas.js";
import type { Inventory } from "./inventory.js";
import { replicasOf } from "./past-replicas.js";
import type { WorkloadRecord } from "./past-replicas.js";
import { checkSpan, replicasIn, seriesIn, subjectOf } from "./past-series.js";
import type { SeriesById } from "./past-series.js";
import { cpuUsageOf, memoryUsageOf, requestOf, whyUseIsMissing } from "./past-usage.js";

/** A workload of the lab, with its value at each moment of the period. */
export interface Load {
  object: KubeObject;
  values: Float32Array;
}

export interface PastLoads {
  replicas: Load[];
  /** The CPU use of the workloads whose HPA decides again. */
  traffic: Load[];
  /** The CPU use of all other workloads. */
  cpu: Load[];
  /** The peak of each workload's fullest pod. */
  memory: Load[];
  /** How many pods each starts with, if the dump does not say. An object without replicas that has 0 is left out. */
  sizes: Map<KubeObject, number>;
}

/** The objects that stand for one workload of the dump. Pods that differ from the first's have others. */
type Objects = [KubeObject, ...KubeObject[]];

const sizeOf = ({ spec }: KubeObject): number => Number(spec?.replicas ?? 0);

function noteStrays(counts: SeriesById, written: Map<string, KubeObject[]>, { notes }: Inventory): void {
  const strays = [...counts.keys()].filter((id) => !written.has(id));
  if (strays.length === counts.size)
    throw new InputError(
      `the query "replicas" has no workload of the dump's; it has ${someOf(strays, 5)}. Check that both are of one cluster, and that the label namespace is the workload's.`,
    );
  for (const id of strays.filter((each) => counts.get(each)?.some((count) => count > 0)))
    notes.add("left out, though they ran in that time, as the dump does not have them", subjectOf(id));
}

/** Gathers the loads, one workload after another. */
class LoadBuilder {
  readonly loads: PastLoads = { replicas: [], traffic: [], cpu: [], memory: [], sizes: new Map() };

  constructor(private readonly past: Past) {}

  add(objects: Objects, record: WorkloadRecord, hpa: HpaFacts | undefined): void {
    const replicas = replicasOf(record, this.past);
    // A workload whose pods differ keeps them all, if its size never changed.
    if (
      typeof replicas !== "string" &&
      objects.length > 1 &&
      replicas.every((count) => count === record.pods)
    )
      return this.addSteady(objects, record);
    if (typeof replicas !== "string") return this.addReplayed(objects, record, replicas, hpa);
    const { period } = this.past;
    const hasReplicas = objects[0].spec?.replicas !== undefined;
    if ((record.madeAt ?? 0) > (hasReplicas ? endOf(period) : period.from)) {
      for (const object of objects) this.loads.sizes.set(object, 0);
      return record.note("not started, as they were made after that time began");
    }
    record.note(`as in the dump throughout${hpa ? ", without their HPA" : ""}, as ${replicas}`);
    this.addSteady(objects, record);
  }

  private addSteady(objects: Objects, record: WorkloadRecord): void {
    const { period } = this.past;
    for (const object of objects.filter(sizeOf)) {
      const share = sizeOf(object) / record.pods;
      const own = { ...record, cpu: record.cpu?.map((cores) => cores * share) };
      this.addUsage(object, own, new Float32Array(period.points).fill(sizeOf(object)), undefined);
    }
  }

  private addReplayed(
    [object, ...others]: Objects,
    record: WorkloadRecord,
    replicas: Float32Array,
    hpa: HpaFacts | undefined,
  ): void {
    const { loads } = this;
    const { note } = record;
    const { volumeClaimTemplates = [] } = object.spec as { volumeClaimTemplates?: object[] };
    if (volumeClaimTemplates.length > 0 && replicas.some((count) => count > sizeOf(object)))
      note("their pods beyond the dump's get new volumes, in any zone");
    loads.sizes.set(object, replicas[0] ?? 0);
    for (const other of others) loads.sizes.set(other, 0);
    if (others.length > 0)
      note("their pods differ, and in that time all have one spec, the newest or commonest");

    const answer = hpa && this.trafficOf(object, record, replicas, hpa);
    if (typeof answer === "string")
      note(`their HPA is left out and their replicas are replayed, as ${answer}`);
    const traffic = typeof answer === "string" ? undefined : answer;
    if (!traffic) loads.replicas.push({ object, values: replicas });
    if (replicas.some(Boolean) || record.cpu) this.addUsage(object, record, replicas, traffic);
  }

  /** Returns the CPU use by which the HPA can decide again, or the reason why it cannot. */
  private trafficOf(
    object: KubeObject,
    record: WorkloadRecord,
    replicas: Float32Array,
    hpa: HpaFacts,
  ): Float32Array | string {
    if (!metricsOf(hpa).every(isOnCpu)) return "it goes by more than CPU";
    if (replicas.includes(0)) return "they had no pod at times";
    if (!requestOf(object, "cpu")) return "they request no CPU";
    return cpuUsageOf(record, replicas, this.past) ?? whyUseIsMissing("cpu");
  }

  private addUsage(
    object: KubeObject,
    record: WorkloadRecord,
    replicas: Float32Array,
    traffic: Float32Array | undefined,
  ): void {
    const { loads, past } = this;
    const { note } = record;
    const cpu = traffic ?? cpuUsageOf(record, replicas, past);
    if (cpu) (traffic ? loads.traffic : loads.cpu).push({ object, values: cpu });
    else note(`no run can show what smaller CPU requests cost them, as ${whyUseIsMissing("cpu")}`);
    const request = requestOf(object, "cpu");
    if (cpu?.some((cores, index) => cores > Math.fround(request * (replicas[index] ?? 0))))
      note("they used more CPU than they request, which counts as unserved in every run");

    const memory = memoryUsageOf(record, replicas, past);
    if (memory) loads.memory.push({ object, values: memory });
    // A query that found nothing at all has one note for every workload.
    else if (past.memory.tracks.length > 0)
      note(`no run can show what smaller memory requests cost them, as ${whyUseIsMissing("memory")}`);
    if ((memory?.[0] ?? 0) > requestOf(object, "memory"))
      note("a pod used more memory than they request, which counts as unserved in every run");
  }
}

/** `written` has, by the id in the dump, the objects that stand for each workload. */
export function pastLoads(past: Past, inventory: Inventory, written: Map<string, KubeObject[]>): PastLoads {
  const { notes, createdMs, rollouts } = inventory;
  checkSpan(past);
  const { counts, rolloutIds } = replicasIn(past.replicas);
  const cpuUses = seriesIn(past.cpu);
  const memoryUses = seriesIn(past.memory);
  noteStrays(counts, written, inventory);
  if (memoryUses.size === 0)
    notes.add(
      'no run can show what smaller memory requests cost, as the query "memory" found nothing or was not saved; it needs container_memory_working_set_bytes and kube_pod_owner',
    );
  const hpas = new Map(
    [...inventory.hpas.values()].map((hpa) => [targetIdsOf(hpa).find((id) => written.has(id)) ?? "", hpa]),
  );

  const builder = new LoadBuilder(past);
  for (const [id, [object, ...others]] of written) {
    if (!object) continue;
    const subject = subjectOf(id);
    if (object.spec?.replicas === undefined)
      notes.add("their use is not kept, as only that of workloads with replicas is", subject);
    if (/^(DaemonSet|CronJob)$/.test(object.kind)) continue;
    const record: WorkloadRecord = {
      replicas: counts.get(id),
      cpu: cpuUses.get(id),
      memory: memoryUses.get(id),
      pods: sumOf([object, ...others], sizeOf),
      madeAt: (createdMs.get(id) ?? 0) / 1000 || undefined,
      isUnrecordedRollout: rollouts.has(id.replace(/^Deployment\//, "")) && !rolloutIds.has(id),
      note: (what) => notes.add(what, subject),
    };
    builder.add([object, ...others], record, hpas.get(id));
  }

  // What the dump's HPAs were changed into says nothing of those that are left out.
  const deciding = new Set(builder.loads.traffic.map(({ object }) => object));
  for (const [id, { namespace, name }] of hpas) {
    const [object] = written.get(id) ?? [];
    if (object && !deciding.has(object)) notes.forget({ kind: hpaKind, namespace, name });
  }
  return builder.loads;
}
