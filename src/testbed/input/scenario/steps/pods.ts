import { z } from "zod";
import { strict } from "../../../../base/schema.js";
import { delay } from "../../../../cloud/config/simulation.js";
import { quantity } from "../../../../cloud/config/template.js";
import { poolCount } from "../../workload/pool.js";
import { simpleDeployment } from "../../workload/simple-pods.js";
import { parseWorkload } from "../../workload/workload.js";
import { defineStep } from "../step.js";
import { applyAction } from "./apply.js";

export const pods = defineStep({
  schema: strict({
    name: z
      .string()
      .regex(
        /^[a-z0-9]([-a-z0-9]{0,50}[a-z0-9])?$/,
        "use up to 52 lower-case letters, digits and inner hyphens",
      ),
    count: poolCount,
    cpu: quantity.optional(),
    memory: quantity.optional(),
    gpu: z.int().min(0).optional(),
    nodeSelector: z.record(z.string(), z.string()).optional(),
    startsIn: delay.describe("from a pod's binding until it is Ready").optional(),
    stopsIn: delay.describe("from its eviction or deletion until it is gone").optional(),
  }).describe("a Deployment whose pods tolerate the provider's taint"),
  resolve: ({ name, count, ...size }, loading) =>
    applyAction(
      `${count} pods of ${name}`,
      [parseWorkload(simpleDeployment(name, count, size), loading.source, "default")],
      loading,
    ),
});
