import { sumOf } from "../../../base/sum.js";
import { idOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import { cutPoints } from "./points.js";
import type { Step } from "./step.js";
import type { Task } from "./task.js";

/** Returns how long a task lasts by the clock, which leaves out a wait. */
function lengthOf(task: Task): number {
  if (task.do === "parallel") return Math.max(...task.branches.map((branch) => sumOf(branch, lengthOf)));
  if ("points" in task) return task.points.at(-1)?.[0] ?? 0;
  return task.do !== "wait" && "seconds" in task ? task.seconds : 0;
}

/** A ramp or an interruption that has begun is played whole, as a part of one is no such step. */
function shortened(task: Task, seconds: number): Task {
  if (task.do === "parallel")
    return { ...task, branches: task.branches.map((branch) => firstOf(branch, seconds)) };
  if (task.do === "replay")
    return { ...task, seconds, entries: task.entries.filter(({ at }) => at <= seconds) };
  if (task.do === "sleep" || task.do === "surge") return { ...task, seconds };
  if (!("points" in task)) return task;
  const points = cutPoints(task.points, 0, seconds);
  return points.length > 0 ? { ...task, points } : { do: "sleep", seconds };
}

function firstOf(tasks: Task[], seconds: number): Task[] {
  const kept: Task[] = [];
  let left = seconds;
  for (const task of tasks) {
    if (lengthOf(task) > left) return [...kept, shortened(task, left)];
    kept.push(task);
    left -= lengthOf(task);
  }
  return kept;
}

/** Returns the steps as far as they get in so many seconds by the clock. */
export function excerptOf(steps: Step[], seconds: number): Step[] {
  return firstOf(
    steps.map(({ task }) => task),
    seconds,
  ).map((task, index) => {
    const step = steps[index] as Step;
    return task === step.task ? step : { ...step, task, seconds: lengthOf(task) };
  });
}

/** Returns by id the workloads that are there after these tasks. */
export function appliedBy(tasks: Task[], applied = new Map<string, Workload>()): Map<string, Workload> {
  for (const task of tasks) {
    if (task.do === "parallel") appliedBy(task.branches.flat(), applied);
    else if (task.do === "delete") applied.delete(idOf(task.workload));
    else if (task.do === "apply" || task.do === "place")
      for (const workload of task.workloads) applied.set(idOf(workload), workload);
  }
  return applied;
}
