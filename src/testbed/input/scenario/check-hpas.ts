import { z } from "zod";
import type { Progress } from "../../../base/progress.js";
import { check } from "../../../base/schema.js";
import { someOf } from "../../../base/wording.js";
import { hpaKind, isOnCpu, metricName, metricsOf, sourceOf } from "../../../kube/hpa.js";
import type { Hpa, Metric } from "../../../kube/hpa.js";
import { lastingContainers, requestsOf } from "../../../kube/pod-requests.js";
import { requirementsOf } from "../../../kube/selector.js";
import { idOf, podTemplateOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import { answers, externalSeriesIn, seriesIn } from "./series.js";
import { allSteps } from "./step.js";
import type { Step } from "./step.js";
import type { ExternalSeries } from "./task.js";

/** The API server checks the rest. */
const hpaSchema = z.object({
  spec: z.looseObject({
    scaleTargetRef: z.looseObject({ kind: z.string(), name: z.string() }),
    metrics: z.array(z.looseObject({ type: z.string() })).optional(),
  }),
});

const remarks = {
  astray: "these HPAs scale something that no step applies",
  idle: "no traffic step supplies the metrics of these HPAs, so they only keep their workloads within bounds",
  contested: "a curve sets the replicas of these HPAs' workloads too; keep the curve or the traffic",
  unread: "no HPA reads these external metrics, with their labels",
};
/** These make the answer another than in a cluster where the HPA works. */
const doubts = {
  partial: "An HPA that lacks one of its metrics never scales down; supply or remove those of",
  unrequested:
    "An HPA cannot work out a utilisation unless each container that it goes by is there and requests CPU; correct",
};
type Found = [keyof typeof remarks | keyof typeof doubts, subject: string];

interface Supply {
  /** Workloads by id: all, those with traffic, and those that follow a curve. */
  applied: Map<string, Workload>;
  served: Set<string>;
  curved: Set<string>;
  external: ExternalSeries[];
  /** Filled in with the series that some HPA reads. */
  read: Set<ExternalSeries>;
}

function lacksRequest(metric: Metric, target: Workload): boolean {
  const { container, target: goal } = sourceOf(metric);
  const spec = podTemplateOf(target)?.spec;
  if (!spec || goal?.averageUtilization === undefined || (!container && spec.resources?.requests?.cpu))
    return false;
  const own = lastingContainers(spec).filter(({ name }) => name === (container ?? name));
  return own.length === 0 || own.some((each) => !requestsOf(each).has("cpu"));
}

/** The members of a pool are named after it. */
const poolIdOf = (id: string): string =>
  id.replace(/^(\w+)(\/.*)-\d+$/, "$1Pool$2").replace("StatefulSet", "Statefulset");

function examine(hpa: Workload & { manifest: object }, supply: Supply): Found[] {
  const { name, namespace = "default", source } = hpa;
  const written = check(hpaSchema, hpa.manifest, `${source}: ${idOf(hpa)}`);
  const [subject, reference] = [`${namespace}/${name}`, idOf({ ...written.spec.scaleTargetRef, namespace })];
  const target = supply.applied.get(reference) ?? supply.applied.get(poolIdOf(reference));
  if (!target) return [["astray", `${subject} (${reference})`]];
  const targetId = idOf(target);

  function isSupplied(metric: Metric): boolean {
    if (!metric.external) return isOnCpu(metric) && supply.served.has(targetId);
    const query = {
      namespace,
      metric: metricName(metric),
      selector: requirementsOf(metric.external.metric?.selector),
    };
    const series = supply.external.filter((each) => answers(each, query));
    for (const each of series) supply.read.add(each);
    return series.length > 0;
  }
  const metrics = metricsOf(written as Pick<Hpa, "spec">);
  const lacking = metrics.filter((metric) => !isSupplied(metric));
  const withLacking = `${subject} (${lacking.map(metricName).join(", ")})`;
  if (lacking.length === metrics.length) return [["idle", withLacking]];
  const found: (Found | false)[] = [
    lacking.length > 0 && ["partial", withLacking],
    metrics.some((metric) => isOnCpu(metric) && lacksRequest(metric, target)) && ["unrequested", subject],
    supply.curved.has(targetId) && ["contested", subject],
  ];
  return found.filter((each) => each !== false);
}

/** Warns of HPAs that cannot act as they would in a cluster, and returns a doubt if one would act otherwise. */
export function checkHpas(steps: Step[], file: string, warn: Progress): string[] {
  const all = allSteps(steps);
  const applied = new Map(all.flatMap(({ workloads = [] }) => workloads).map((each) => [idOf(each), each]));
  const supply: Supply = {
    applied,
    served: new Set(seriesIn(steps).flatMap((each) => ("workload" in each ? idOf(each.workload) : []))),
    curved: new Set(all.flatMap(({ task }) => (task.do === "curve" ? idOf(task.workload) : []))),
    external: externalSeriesIn(steps),
    read: new Set(),
  };
  const found = [...applied.values()].flatMap((each) =>
    each.kind === hpaKind && "manifest" in each ? examine(each, supply) : [],
  );
  for (const series of supply.external) if (!supply.read.has(series)) found.push(["unread", series.metric]);
  const subjectsOf = (remark: string): string =>
    someOf(
      found.filter(([own]) => own === remark).map(([, subject]) => subject),
      10,
    );
  for (const [remark, text] of Object.entries(remarks))
    if (subjectsOf(remark)) warn(`${file}: ${text}: ${subjectsOf(remark)}`);
  return Object.entries(doubts).flatMap(([doubt, text]) =>
    subjectsOf(doubt) ? `${text} ${subjectsOf(doubt)}.` : [],
  );
}
