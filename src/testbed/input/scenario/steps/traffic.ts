import { z } from "zod";
import { InputError } from "../../../../base/errors.js";
import { parseQuantity } from "../../../../base/quantity.js";
import { strict } from "../../../../base/schema.js";
import type { StringMap } from "../../../../kube/node.js";
import { effectiveRequests } from "../../../../kube/pod-requests.js";
import { readQuantity } from "../../trace/cells.js";
import { columnName, timeColumn } from "../../trace/columns.js";
import type { CurveValues } from "../../trace/curve-file.js";
import { findNamed, hpaIn, idOf, podTemplateOf } from "../../workload/workload.js";
import type { Workload } from "../../workload/workload.js";
import { curveKeys, oneSource, pointsOf, resolveCurves } from "../points.js";
import { workloadName } from "../scalable.js";
import { seriesName } from "../series.js";
import { defineStep } from "../step.js";
import type { Action, Loading } from "../step.js";
import type { ExternalSeries, Point } from "../task.js";

export const cores: CurveValues = {
  names: ["value", "cpu", "cores"],
  most: 1e6,
  isSum: true,
  read: readQuantity(),
};
const readings: CurveValues = { names: ["value"], most: 1e15, isSum: true, read: readQuantity() };

const amountHint = "write a number of 0 or more, such as 12 or 500m";
export const amount = z
  .union([z.number(), z.string()], amountHint)
  .transform((value) => (typeof value === "number" ? value : (parseQuantity(value) ?? -1)))
  .refine((value) => value >= 0, amountHint);

export const canServe = (workload: Workload): boolean =>
  podTemplateOf(workload) !== undefined && !/^daemonset/i.test(workload.kind);

export function findServer(reference: string, { applied, source }: Loading): Workload {
  const workload = findNamed(reference, [...applied.values()], source, canServe);
  if (!canServe(workload))
    throw new InputError(
      `${source}: ${idOf(workload)} cannot take traffic or usage; name a Deployment or a StatefulSet.`,
    );
  return workload;
}

/** Those that the workload's HPA selects the metric by. */
function labelsRead(workload: Workload, metric: string, { applied }: Loading): StringMap {
  const own = [...applied.values()].flatMap((each) => {
    const { hpa, target } = hpaIn(each) ?? {};
    const isOwn = target && idOf(target) === idOf(workload);
    return isOwn && Array.isArray(hpa?.spec?.metrics) ? hpa.spec.metrics : [];
  });
  return (
    own.find((each) => each?.external?.metric?.name === metric)?.external?.metric?.selector?.matchLabels ?? {}
  );
}

function externalSeries(
  metric: string,
  written: StringMap | undefined,
  workload: Workload | undefined,
  loading: Loading,
): ExternalSeries {
  const labels = written ?? (workload ? labelsRead(workload, metric, loading) : {});
  const series = { metric, labels, namespace: workload?.namespace };
  const name = seriesName(series);
  if (
    workload &&
    loading.count(`series ${name} ${idOf(workload)}`) === 1 &&
    loading.count(`series ${name}`) > 1
  )
    throw new InputError(
      `${loading.source}: an earlier step gives ${metric} for another workload, and their HPAs cannot tell the two apart. Give each HPA's metric a selector of its own.`,
    );
  return series;
}

function follow(points: Point[], owner: Workload | ExternalSeries, title: string, source: string): Action {
  const { most } = "metric" in owner ? readings : cores;
  if (points.some(([, value]) => value > most))
    throw new InputError(
      `${source}: the traffic goes above the limit of ${most}; lower its values, or its scale.`,
    );
  if (!("metric" in owner) && !effectiveRequests(podTemplateOf(owner)?.spec ?? {}).get("cpu"))
    throw new InputError(
      `${source}: the pods of ${idOf(owner)} request no CPU, so none of its traffic would count as served; give them a request.`,
    );
  return {
    title,
    changesLoad: true,
    seconds: points.at(-1)?.[0],
    task: { do: "traffic", series: "metric" in owner ? owner : { workload: owner }, points },
  };
}

export const traffic = defineStep({
  schema: strict({
    workload: workloadName.optional(),
    metric: z
      .string()
      .regex(/^[^/%\s]+$/, "write the metric's name as the HPA has it")
      .describe("an external metric, in place of the workload's CPU use")
      .optional(),
    labels: z.record(z.string(), z.string()).describe("of the metric, for an HPA's selector").optional(),
    points: pointsOf(amount, "write a time and a value, such as [1h, 12]"),
    columns: strict({ time: timeColumn, value: columnName.optional() }).default({}),
    ...curveKeys,
  })
    .refine(...oneSource)
    .refine(
      ({ workload, metric, file }) => (workload ?? metric ?? file) !== undefined,
      "name a workload, or a metric",
    )
    .refine(({ metric, labels }) => !labels || metric, "labels are a metric's; name one, or remove them")
    .describe("the cores that a workload uses in all, over time"),
  resolve(written, loading) {
    const { metric, labels } = written;
    const workload = written.workload === undefined ? undefined : findServer(written.workload, loading);
    const titleOf = (owner: Workload | ExternalSeries): string =>
      "metric" in owner ? `traffic on ${metric}` : `traffic to ${written.workload ?? owner.name}`;
    return resolveCurves(
      written,
      {
        values: metric === undefined ? cores : readings,
        column: written.columns.value,
        subject: metric === undefined ? workload : externalSeries(metric, labels, workload, loading),
        canFollow: canServe,
        titleOfAll: "traffic to",
        follow: (points, owner) => follow(points, owner, titleOf(owner), loading.source),
      },
      loading,
    );
  },
});
