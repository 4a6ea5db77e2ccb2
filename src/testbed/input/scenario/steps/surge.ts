import { z } from "zod";
import { durationMs } from "../../../../base/duration.js";
import { InputError } from "../../../../base/errors.js";
import { strict } from "../../../../base/schema.js";
import { formatPercent, formatTime } from "../../../../base/wording.js";
import { demandOf, hpaIn, idOf, sizeOf } from "../../workload/workload.js";
import type { Workload } from "../../workload/workload.js";
import { defineStep } from "../step.js";
import type { SurgedHpa } from "../task.js";

const hint = "write a percentage above 0 and up to 1000, such as 50%";
const share = z
  .string(hint)
  .regex(/^\+?\d+(\.\d+)? *%$/, hint)
  .transform((text) => Number.parseFloat(text) / 100)
  .refine((value) => value > 0 && value <= 10, hint);

/** Returns what a surge must know of an HPA, under the id of the workload that it scales. */
function hpaOf(workload: Workload): [string, SurgedHpa][] {
  const { hpa, target } = hpaIn(workload) ?? {};
  const { metrics, maxReplicas = Infinity } = hpa?.spec ?? {};
  const isExternal = Array.isArray(metrics) && metrics.some((each) => each?.external);
  return target ? [[idOf(target), { isExternal, maxReplicas }]] : [];
}

export const surge = defineStep({
  schema: strict({ by: share, for: durationMs.refine((ms) => ms > 0, "must be above zero") }).describe(
    "raises every workload's load, and lets it fall back",
  ),
  resolve({ by, for: ms }, { applied, source }) {
    const all = [...applied.values()];
    const workloads = all.filter((each) => sizeOf(each) !== undefined && demandOf(each) !== undefined);
    if (workloads.length === 0)
      throw new InputError(`${source}: there is no workload with replicas to raise; apply one first.`);
    const seconds = ms / 1000;
    return {
      title: `surge by ${formatPercent(by)} for ${formatTime(seconds)}`,
      changesLoad: true,
      seconds,
      task: { do: "surge", workloads, hpas: new Map(all.flatMap(hpaOf)), by, seconds },
    };
  },
});
