import type { Progress } from "../../../base/progress.js";
import type { GroupSpec } from "../../../cloud/config/groups.js";
import type { Bounds } from "../../judge/gate/bounds.js";
import type { Task } from "./task.js";

const sizesOf = ({ offerings }: GroupSpec): string =>
  JSON.stringify(offerings.map(({ template: { labels, status } }) => [labels, status.allocatable]));

/**
 * Returns a function that fits a task of the setup to the changed groups. A wait counts the nodes that now start, and the
 * scheduler places the pods of a group that has lost its first nodes.
 */
export function fitToGroups(before: GroupSpec[], after: GroupSpec[], warn: Progress): (task: Task) => Task {
  const pairs = before.map((old) => ({ old, now: after.find(({ id }) => id === old.id) ?? old }));
  const replaced = new Set(
    pairs.flatMap(({ old, now }) =>
      now.desired < old.desired || sizesOf(now) !== sizesOf(old) ? old.id : [],
    ),
  );
  return function fit(task): Task {
    if (task.do === "parallel") return { ...task, branches: task.branches.map((branch) => branch.map(fit)) };
    if (task.do === "place") {
      const nodes = task.nodes.map((node) =>
        replaced.has(node.group) ? { ...node, isReplaced: true } : node,
      );
      for (const { name, isReplaced, states, pods } of nodes)
        if (isReplaced && (states.length > 0 || pods.some(({ isUnready }) => isUnready)))
          warn(`${task.file}: a change replaces ${name}, so its state is lost, and its pods become Ready`);
      return { ...task, nodes };
    }
    if (task.do !== "wait") return task;
    const gained = pairs
      .filter(({ old }) => old.id === (task.group ?? old.id))
      .reduce((sum, { old, now }) => sum + now.desired - old.desired, 0);
    const moved = (count: number | undefined): number | undefined => count && Math.max(0, count + gained);
    const shifted = (bounds: Bounds | undefined): Bounds | undefined =>
      bounds && { min: moved(bounds.min), max: moved(bounds.max) };
    const { nodes, readyNodes } = task.conditions;
    return {
      ...task,
      conditions: { ...task.conditions, nodes: shifted(nodes), readyNodes: shifted(readyNodes) },
    };
  };
}
