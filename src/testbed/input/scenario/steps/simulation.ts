import { z } from "zod";
import { defineStep } from "../step.js";

export const simulation = defineStep({
  schema: z
    .record(z.string(), z.unknown())
    .describe("merged into the provider's simulation block; null removes a key"),
  resolve: (patch, { source }) => ({
    title: `change the simulation: ${JSON.stringify(patch)}`,
    simulationPatch: patch,
    task: { do: "simulation", patch, source },
  }),
});
