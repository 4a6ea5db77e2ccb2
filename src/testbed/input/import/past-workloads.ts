import { InputError } from "../../../base/errors.js";
import { formatDate, someOf } from "../../../base/wording.js";
import { hpaKind, isOnCpu, metricsOf } from "../../../kube/hpa.js";
import type { KubeObject } from "../../../kube/objects.js";
import { effectiveRequests } from "../../../kube/pod-requests.js";
import { endOf, timeAt } from "../prometheus/period.js";
import type { Past, Recording } from "../prometheus/recording.js";
import { describeLabels, workloadIn } from "../trace/prometheus-reply.js";
import { idOf, podTemplateOf } from "../workload/workload.js";
import type { Inventory } from "./inventory.js";
import type { Subject } from "./notes.js";

/** A workload of the lab, with its value at each moment of the period. */
export interface Load {
  object: KubeObject;
  values: Float32Array;
}

export interface PastLoads {
  replicas: Load[];
  /** Those whose HPA decides again. */
  cpu: Load[];
  /** How many pods each starts with, if the dump does not say. One of 0 that has no replicas is left out. */
  sizes: Map<KubeObject, number>;
}

/** With more of its CPU use missing, a workload follows its replicas. */
const mostMissing = 0.1;

const subjectOf = (id: string): Subject => {
  const [kind = "", namespace, name = ""] = id.split("/");
  return { kind, namespace, name };
};

/** By the id in the dump. */
function tracksOf({ name, tracks }: Recording): Map<string, Float32Array> {
  const byId = new Map<string, Float32Array>();
  for (const { labels, values } of tracks) {
    const { kind = "Deployment", namespace, name: own = "" } = workloadIn(labels) ?? {};
    // Pods of a ReplicaSet without a Deployment.
    if (!own && namespace && name === "cpu") continue;
    if (!own || !namespace)
      throw new InputError(
        `the query "${name}": the series ${describeLabels(labels)} needs the labels namespace, and deployment or statefulset. Keep them in the query.`,
      );
    const id = idOf({
      kind: /^statefulset$/i.test(kind) ? "StatefulSet" : "Deployment",
      namespace,
      name: own,
    });
    const twin = byId.get(id);
    byId.set(
      id,
      twin?.map((value, index) => (value >= (values[index] || 0) ? value : (values[index] ?? NaN))) ?? values,
    );
  }
  return byId;
}

/** Where it has no value and `isGone` does not hold, the one before stands, or at the start the first. */
function filled(values: Float32Array, isGone: (index: number) => boolean): Float32Array {
  const known = values.map((value, index) => (Number.isNaN(value) && isGone(index) ? 0 : value));
  let last = known.find((value) => value >= 0) ?? 0;
  return known.map((value) => (last = value >= 0 ? value : last));
}

function checkSpan({ period, replicas }: Past): void {
  const first = Math.min(...replicas.tracks.map(({ values }) => values.findIndex((value) => value >= 0)));
  if (first === Infinity)
    throw new InputError(
      `the query "replicas" found nothing from ${formatDate(period.from)} to ${formatDate(endOf(period))}. Check those times and any --selector, and that the server scrapes kube-state-metrics, whose --resources must have deployments and statefulsets.`,
    );
  replicas.checkStart(first);
  replicas.checkEnd(
    Math.max(...replicas.tracks.map(({ values }) => values.findLastIndex((value) => value >= 0))),
  );
}

/** `written` has, by the id in the dump, the objects that stand for each workload. */
export function pastLoads(past: Past, inventory: Inventory, written: Map<string, KubeObject[]>): PastLoads {
  const { notes, createdMs } = inventory;
  checkSpan(past);
  const [counts, uses] = [tracksOf(past.replicas), tracksOf(past.cpu)];
  const strays = [...counts.keys()].filter((id) => !written.has(id));
  if (strays.length === counts.size)
    throw new InputError(
      `the query "replicas" has no workload of the dump's; it has ${someOf(strays, 5)}. Check that both are of one cluster, and that the label namespace is the workload's.`,
    );
  for (const id of strays.filter((each) => counts.get(each)?.some((count) => count > 0)))
    notes.add("left out, though they ran in that time, as the dump does not have them", subjectOf(id));
  const hpas = new Map(
    [...inventory.hpas.values()].map((hpa) => {
      const { kind = "", name = "" } = hpa.spec?.scaleTargetRef ?? {};
      return [idOf({ kind, namespace: hpa.namespace, name }), hpa];
    }),
  );

  /** Or why its HPA cannot decide again. */
  function cpuOf(id: string, object: KubeObject, replicas: Float32Array): Float32Array | string {
    const [hpa, use] = [hpas.get(id), uses.get(id)];
    const { spec = {} } =
      podTemplateOf({ ...subjectOf(id), namespace: "", source: "", manifest: object }) ?? {};
    if (hpa && !metricsOf(hpa).every(isOnCpu)) return "it goes by more than CPU";
    if (replicas.includes(0)) return "they had no pod at times";
    if (!effectiveRequests(spec).get("cpu")) return "they request no CPU";
    const missing =
      use?.filter((value, index) => Number.isNaN(value) && past.replicas.isWholeAt(index)).length ?? Infinity;
    if (!use || missing > mostMissing * use.length)
      return "container_cpu_usage_seconds_total or kube_pod_owner is missing for them; scrape the kubelet's /metrics/cadvisor, and keep pods in the --resources of kube-state-metrics";
    if (missing > 0) notes.add("their CPU use has holes, in which it stays as it was", subjectOf(id));
    return filled(use, () => false);
  }

  const loads: PastLoads = { replicas: [], cpu: [], sizes: new Map() };
  for (const [id, [object, ...others]] of written) {
    if (!object || /^(DaemonSet|CronJob)$/.test(object.kind)) continue;
    const [count, note] = [counts.get(id), (what: string): void => notes.add(what, subjectOf(id))];
    if (!count) {
      const hasReplicas = object.spec?.replicas !== undefined;
      const isLater = (createdMs.get(id) ?? 0) / 1000 > (hasReplicas ? endOf(past.period) : past.period.from);
      if (isLater) for (const each of [object, ...others]) loads.sizes.set(each, 0);
      note(
        isLater
          ? "not started, as they were made after that time began"
          : `as in the dump throughout${hpas.has(id) ? ", without their HPA" : ""}, as no series has their replicas`,
      );
      continue;
    }
    const madeAt = (createdMs.get(id) || Infinity) / 1000;
    // A scrape or two may pass before a new one has a series.
    const wasThere = (index: number): boolean => timeAt(past.period, index) > madeAt + 120;
    if (
      count.some((value, index) => Number.isNaN(value) && past.replicas.isWholeAt(index) && wasThere(index))
    )
      note("their replicas are missing from some answers, where they stay as they were");
    const values = filled(count, (index) => past.replicas.isWholeAt(index) && !wasThere(index)).map(
      Math.round,
    );
    const { replicas = 0, volumeClaimTemplates = [] } = object.spec as {
      replicas?: number;
      volumeClaimTemplates?: object[];
    };
    if (volumeClaimTemplates.length > 0 && values.some((value) => value > replicas))
      note("their pods beyond the dump's get new volumes, in any zone");
    loads.sizes.set(object, values[0] ?? 0);
    for (const other of others) loads.sizes.set(other, 0);
    if (others.length > 0)
      note("their pods differ, and in that time all have one spec, the newest or commonest");
    const use = hpas.has(id) ? cpuOf(id, object, values) : undefined;
    if (typeof use === "string") note(`their HPA is left out and their replicas are replayed, as ${use}`);
    if (use instanceof Float32Array) loads.cpu.push({ object, values: use });
    else loads.replicas.push({ object, values });
  }
  // What the dump's HPAs were changed into says nothing of those that are left out.
  const deciding = new Set(loads.cpu.map(({ object }) => object));
  for (const [id, { namespace, name }] of hpas) {
    const [object] = written.get(id) ?? [];
    if (object && !deciding.has(object)) notes.forget({ kind: hpaKind, namespace, name });
  }
  return loads;
}
