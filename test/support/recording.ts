import { template } from "./builders.js";

/** The set-up under which test/fixtures/requests-*.json were recorded, and are replayed. */
export const recordedSetup = {
  templates: [template("cheap"), template("dear")],
  config: {
    nodes: { gpuConfig: { gpuLabelKey: "accelerator", availableGPUTypes: ["l4"] } },
    simulation: {
      groups: {
        cheap: { pricePerHour: 0.1, capacity: 0 },
        dear: { pricePerHour: 0.5, autoscalingOptions: { scaleDownUnneededTime: "2s" } },
      },
    },
  },
};
