import { z } from "zod";
import { InputError } from "../../../../base/errors.js";
import { strict } from "../../../../base/schema.js";
import { usedResources } from "../../../record/events.js";
import type { UsedResource } from "../../../record/events.js";
import { readQuantity } from "../../trace/cells.js";
import { columnName, timeColumn } from "../../trace/columns.js";
import type { CurveValues } from "../../trace/curve-file.js";
import { curveKeys, oneSource, pointsOf, resolveCurves } from "../points.js";
import { workloadName } from "../scalable.js";
import { defineStep } from "../step.js";
import { amount, canServe, cores, findServer } from "./traffic.js";

const valuesOf: Record<UsedResource, CurveValues> = {
  cpu: cores,
  memory: { names: ["value", "memory", "bytes"], most: 1e15, read: readQuantity() },
};

/** No running container uses less. */
const fewestBytes = 1e5;

export const usage = defineStep({
  schema: strict({
    workload: workloadName.optional(),
    resource: z
      .enum(usedResources, "write cpu or memory")
      .describe("cpu is the cores of all the workload's pods, and memory the bytes of its fullest pod"),
    points: pointsOf(amount, "write a time and a value, such as [1h, 12] or [1h, 2Gi]"),
    columns: strict({ time: timeColumn, value: columnName.optional() }).default({}),
    ...curveKeys,
  })
    .refine(...oneSource)
    .refine(
      ({ workload, points }) => !points || workload !== undefined,
      "name the workload that the points are of",
    )
    .describe("what a workload uses, to be held against its requests; no HPA reads it"),
  resolve(written, loading) {
    const { resource } = written;
    const values = valuesOf[resource];
    return resolveCurves(
      written,
      {
        values,
        column: written.columns.value,
        subject: written.workload === undefined ? undefined : findServer(written.workload, loading),
        canFollow: canServe,
        titleOfAll: `${resource} use of`,
        follow(points, workload) {
          if (points.some(([, value]) => value > values.most))
            throw new InputError(
              `${loading.source}: the use goes above the limit of ${values.most}; lower its values, or its scale.`,
            );
          const peak = points.reduce((most, [, value]) => Math.max(most, value), 0);
          // A file of several workloads comes from Prometheus, whose unit is certain.
          if (resource === "memory" && written.workload !== undefined && peak > 0 && peak < fewestBytes)
            throw new InputError(
              `${loading.source}: the memory use peaks at ${peak} bytes; write a unit such as Gi, or set scale.`,
            );
          return {
            title: `${resource} use of ${workload.name}`,
            seconds: points.at(-1)?.[0],
            task: { do: "usage", workload, resource, points },
          };
        },
      },
      loading,
    );
  },
});
