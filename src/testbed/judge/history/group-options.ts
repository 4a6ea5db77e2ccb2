import type { AutoscalingOptions } from "../../../cloud/config/simulation.js";
import type { GroupFacts } from "../../record/events.js";

export const optionsOf = (group: GroupFacts | undefined): AutoscalingOptions =>
  (group?.behaviour.autoscalingOptions ?? {}) as AutoscalingOptions;
