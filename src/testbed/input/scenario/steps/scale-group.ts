import { z } from "zod";
import { strict } from "../../../../base/schema.js";
import { scaleGroup as setSize } from "../../../../cloud/grpc/client.js";
import { poolCount } from "../../workload/pool.js";
import { defineStep } from "../step.js";

export const scaleGroup = defineStep({
  schema: strict({ group: z.string(), to: poolCount }).describe("sets a group's size over gRPC"),
  resolve: ({ group, to }) => ({
    title: `scale group ${group} to ${to}`,
    changesLoad: true,
    groups: [group],
    async perform({ target, clock, emit }) {
      const at = clock.time();
      const from = await setSize(target.provider, group, to);
      if (from !== to) emit({ type: "load", at, direction: to > from ? "up" : "down" });
    },
  }),
});
