import { z } from "zod";
import { strict } from "../../../../base/schema.js";
import { plural, someOf } from "../../../../base/wording.js";
import { readPlacement } from "../../workload/placement.js";
import { demandOf, idOf } from "../../workload/workload.js";
import { defineStep } from "../step.js";
import { applyAction, applySchema, readWorkloads } from "./apply.js";

export const place = defineStep({
  schema: strict({
    apply: applySchema,
    nodes: z
      .string()
      .describe("CSV that says which pods each node has; without it the scheduler places them")
      .optional(),
  }),
  async resolve(written, loading) {
    const read = await readWorkloads(written.apply, loading);
    const action = applyAction(`place ${plural(read.length, "object")}`, read, loading);
    const { workloads } = action;
    if (written.nodes === undefined) return action;
    const file = loading.pathOf(written.nodes);
    const nodes = await readPlacement(file);
    const room = new Map(workloads.map((each) => [idOf(each), demandOf(each) ?? 0]));
    for (const { workload, count } of nodes.flatMap(({ pods }) => pods))
      room.set(workload, (room.get(workload) ?? 0) - count);
    const surplus = [...room].filter(([, left]) => left < 0).map(([id]) => id);
    if (surplus.length > 0)
      loading.warn(
        `${file}: lists more pods than ${loading.source} applies of ${someOf(surplus, 10)}; the rest are left out`,
      );
    return {
      ...action,
      title: `${action.title} on ${plural(nodes.length, "node")}`,
      groups: [...new Set(nodes.map(({ group }) => group))],
      task: { do: "place", workloads, nodes, file },
    };
  },
});
