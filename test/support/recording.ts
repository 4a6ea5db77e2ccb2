import { template } from "./builders.js";

/** The set-up under which test/fixtures/requests-*.json were recorded, and are replayed. */
export const recordedSetup = {
  templates: [template("cheap"), template("dear")],
  config: {
    nodes: { gpuConfig: { gpuLabelKey: "accelerator", availableGPUTypes: ["l4"] } },
    simulation: {
      groups: {
        // An override zeroes the node start-up time from 1.35, which on "dear" would bring a second scale-up.
        cheap: { pricePerHour: 0.1, capacity: 0, autoscalingOptions: { scaleDownUnneededTime: "2s" } },
        dear: { pricePerHour: 0.5 },
      },
    },
  },
};
