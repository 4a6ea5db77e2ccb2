import { z } from "zod";
import { strict } from "../../../../base/schema.js";
import { poolCount } from "../../workload/pool.js";
import { defineStep } from "../step.js";

export const scaleGroup = defineStep({
  schema: strict({ group: z.string(), to: poolCount }).describe("sets a group's size over gRPC"),
  resolve: ({ group, to }) => ({
    title: `scale group ${group} to ${to}`,
    changesLoad: true,
    groups: [group],
    task: { do: "scale-group", group, to },
  }),
});
