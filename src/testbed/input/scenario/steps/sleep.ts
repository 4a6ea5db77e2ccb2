import { durationMs } from "../../../../base/duration.js";
import { defineStep } from "../step.js";

export const sleep = defineStep({
  schema: durationMs,
  resolve: (ms) => ({
    title: `sleep ${ms / 1000} s`,
    seconds: ms / 1000,
    task: { do: "sleep", seconds: ms / 1000 },
  }),
});
