import { z } from "zod";
import { strict } from "../../../../base/schema.js";
import { defineStep } from "../step.js";

export const restartAutoscaler = defineStep({
  schema: z.union([z.null(), z.literal(true), strict({})]),
  resolve: () => ({
    title: "restart the autoscaler",
    restartsAutoscaler: true,
    task: { do: "restart-autoscaler" },
  }),
});
