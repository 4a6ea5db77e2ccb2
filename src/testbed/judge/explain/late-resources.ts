import { countGpus } from "../../../base/quantity.js";
import { allOf } from "../../../base/wording.js";
import type { GroupFacts, PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { NodeLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";

/** Returns the resources that the node did not offer yet at that time. */
export const lackedBy = ({ lateResources = new Map<string, number>() }: NodeLife, at: number): string[] =>
  [...lateResources].flatMap(([name, offeredAt]) => (offeredAt > at ? name : []));

const isGpu = (name: string): boolean => countGpus(new Map([[name, 1]])) > 0;

/** Returns what a pod needs, and a node that the autoscaler took as ready did not offer. A GPU label has it wait for the GPUs. */
export function lackedFor(history: History, node: NodeLife, { requests }: PodShape, at: number): string[] {
  const lacked = lackedBy(node, at);
  const isAwaited = history.cluster.groups.get(node.group ?? "")?.hasGpuLabel && lacked.some(isGpu);
  return isAwaited ? [] : lacked.filter((name) => requests[name]);
}

/** Every release knows these. With the GPU label and a kind that it does not know, it would take a node as unready for good. */
const knownGpus = ["nvidia.com/gpu", "microsoft.com/directx"];

export const mendLateness = (resources: string[]): string =>
  resources.every((name) => knownGpus.includes(name))
    ? "Give the nodes the provider's GPU label, which the setting nodes.gpuConfig.gpuLabelKey names. The autoscaler then waits for their GPUs."
    : "Give the nodes a taint until they offer it, and name that taint in --startup-taint.";

/** Says why the autoscaler turns a pod down, if it has taken a node that lacked a resource as the group's model. */
export function lateModelReason(history: History, shape: PodShape, { id }: GroupFacts): Reason | undefined {
  const own = [...history.cluster.nodes.values()].filter(({ group }) => group === id);
  const lacks = (node: NodeLife): string[] => lackedFor(history, node, shape, history.now);
  const live = own.filter(({ goneAt }) => goneAt === undefined);
  // The autoscaler remembers the last node of a group that has emptied.
  const [last] = own.toSorted((a, b) => (b.goneAt ?? 0) - (a.goneAt ?? 0));
  const model = (live.length > 0 || !last ? live : [last]).find((node) => lacks(node).length > 0);
  if (!model) return undefined;
  const message = `the autoscaler takes ${model.name} as what a node of ${id} is like, and that`;
  return model.goneAt === undefined
    ? passing("late-model", `${message} offers no ${allOf(lacks(model))} yet`)
    : lasting(
        "late-model",
        `${message} was removed before it offered ${allOf(lacks(model))}`,
        mendLateness(lacks(model)),
      );
}
