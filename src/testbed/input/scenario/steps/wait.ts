import { z } from "zod";
import { durationMs } from "../../../../base/duration.js";
import { strict } from "../../../../base/schema.js";
import { describeBounds } from "../../../judge/gate/bounds.js";
import type { Bounds } from "../../../judge/gate/bounds.js";
import { defineStep } from "../step.js";
import { conditionNames } from "../task.js";
import type { WaitCondition } from "../task.js";
import { boundsOf } from "../thresholds.js";

const exactly = z
  .int()
  .min(0)
  .transform((value): Bounds => ({ min: value, max: value }));
const count = z.union([exactly, boundsOf(z.int().min(0))], "write a number, or {min, max}").optional();

const conditions = {
  pendingPods: count,
  boundPods: count,
  runningPods: count,
  unavailablePods: count,
  nodes: count,
  readyNodes: count,
  failedLaunches: count,
} satisfies Record<WaitCondition, unknown>;

const schema = strict({
  ...conditions,
  group: z.string().describe("limits nodes and readyNodes to one group").optional(),
  timeout: durationMs.prefault("5m"),
}).refine(
  (step) => conditionNames.some((name) => step[name]),
  `add a condition: ${conditionNames.join(", ")}`,
);

export const wait = defineStep({
  schema,
  resolve(written) {
    const { group, timeout, ...bounds } = written;
    const parts = conditionNames.flatMap((name) =>
      written[name] ? [`${name} ${describeBounds(written[name])}`] : [],
    );
    return {
      title: `wait for ${parts.join(", ")}${group ? ` in ${group}` : ""}`,
      groups: group === undefined ? [] : [group],
      task: { do: "wait", conditions: bounds, group, seconds: timeout / 1000 },
    };
  },
});
