import { z } from "zod";
import { groupFacts } from "../../../run/observe/observer.js";
import { configOf, patched } from "../provider-input.js";
import { defineStep } from "../step.js";

export const simulation = defineStep({
  schema: z
    .record(z.string(), z.unknown())
    .describe("merged into the provider's simulation block; null removes a key"),
  resolve: (patch, { source }) => ({
    title: `change the simulation: ${JSON.stringify(patch)}`,
    simulationPatch: patch,
    async perform({ provider, target, emit }) {
      const input = (provider.input = patched(provider.input, { simulation: patch }, source));
      await target.configure(input);
      emit({ type: "groups", groups: groupFacts(configOf(input), target.setting.owner) });
      emit({ type: "fault", label: "simulation changed" });
    },
  }),
});
