import { formatTime } from "../../../base/wording.js";
import { demandOf } from "../workload/workload.js";
import type { Step } from "./step.js";
import { settleSeconds } from "./steps/wait.js";
import type { Task } from "./task.js";

/** Returns the tasks that hold a curve or traffic at its first value. */
function openingsOf(task: Task | undefined): Task[] {
  if (task?.do === "parallel") return task.branches.flatMap(([first]) => openingsOf(first));
  if (task?.do !== "curve" && task?.do !== "traffic") return [];
  const [first] = task.points;
  return first?.[0] === 0 ? [{ ...task, points: [first] }] : [];
}

/**
 * Returns the steps of the warm-up, and those that are left to be measured. The first load is the setup's, or else that
 * of the steps which apply workloads at the very start. Curves and traffic that come next hold their first values.
 */
export function splitWarmUp(
  warmUp: "settled" | number | undefined,
  setup: Step[],
  steps: Step[],
  file: string,
): { warming: Step[]; measured: Step[] } {
  if (!warmUp) return { warming: [], measured: steps };
  const isLoaded = setup.some(({ workloads = [] }) => workloads.some((each) => demandOf(each)));
  const isMeasured = ({ task, name }: Step, index: number): boolean =>
    isLoaded || task.do !== "apply" || name !== undefined || index === steps.length - 1;
  const count = steps.findIndex(isMeasured);
  const measured = steps.slice(count);
  const own = { type: "warmUp", source: `${file}: warmUp`, name: undefined };
  const openings = openingsOf(measured[0]?.task);
  const opening: Step = {
    ...own,
    title: "hold the first load",
    task: { do: "parallel", branches: openings.map((task) => [task]) },
  };
  const seconds = warmUp === "settled" ? 0 : warmUp / 1000;
  const hold: Step =
    warmUp === "settled"
      ? {
          ...own,
          type: "wait",
          title: "warm up until settled",
          task: { do: "wait", conditions: {}, isSettled: true, seconds: settleSeconds },
        }
      : { ...own, title: `warm up for ${formatTime(seconds)}`, seconds, task: { do: "sleep", seconds } };
  const warming = [...steps.slice(0, count), ...(openings.length > 0 ? [opening] : []), hold];
  return { warming: warming.map((step) => ({ ...step, isWarmUp: true })), measured };
}
