import { z } from "zod";
import { durationMs } from "../../../../base/duration.js";
import { strict } from "../../../../base/schema.js";
import { describeBounds } from "../../../judge/gate/bounds.js";
import type { Bounds } from "../../../judge/gate/bounds.js";
import { defineStep } from "../step.js";
import { conditionNames } from "../task.js";
import type { TaskOf, WaitCondition } from "../task.js";
import { boundsOf } from "../thresholds.js";

/** Nodes that are drained into each other go one after another, each after its own timers. */
export const settleSeconds = 3 * 3600;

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
  settled: z
    .literal(true, "write true, or remove it")
    .describe("no node is booting, unneeded or waiting only for a scale-down delay")
    .optional(),
  group: z.string().describe("limits nodes and readyNodes to one group").optional(),
  timeout: durationMs.describe("5m by default, and 3h with settled").optional(),
}).refine(
  (step) => step.settled ?? conditionNames.some((name) => step[name]),
  `add a condition: ${conditionNames.join(", ")}, settled`,
);

export function waitTitleOf({ conditions: bounds, isSettled, group }: TaskOf<"wait">): string {
  const parts = conditionNames.flatMap((name) =>
    bounds[name] ? [`${name} ${describeBounds(bounds[name])}`] : [],
  );
  if (isSettled) parts.push("the cluster to settle");
  return `wait for ${parts.join(", ")}${group ? ` in ${group}` : ""}`;
}

export const wait = defineStep({
  schema,
  resolve(written) {
    const { group, settled, timeout = (settled ? settleSeconds : 300) * 1000, ...bounds } = written;
    const task = {
      do: "wait",
      conditions: bounds,
      isSettled: settled,
      group,
      seconds: timeout / 1000,
    } as const;
    return { title: waitTitleOf(task), groups: group === undefined ? [] : [group], task };
  },
});
