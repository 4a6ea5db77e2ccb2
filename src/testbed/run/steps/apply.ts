import { inParallel } from "../../../base/in-parallel.js";
import { sum } from "../../../base/sum.js";
import { keys } from "../../../cloud/config/keys.js";
import { demandOf, idOf } from "../../input/workload/workload.js";
import type { Workload } from "../../input/workload/workload.js";
import type { RunContext } from "./context.js";
import { mayBeLoad, noteLoad } from "./load-change.js";
import { until } from "./until.js";

const placementOrderOf = (workload: Workload | undefined): string | undefined =>
  workload && "manifest" in workload ? workload.manifest.metadata.annotations?.[keys.wave] : undefined;

/** Waits until the scheduler has placed what it can, which shows as no pod having come or been bound for a while. */
export async function settle(context: RunContext): Promise<void> {
  const { clock, history } = context;
  const { pods, total } = history.cluster;
  const stateNow = (): string =>
    `${pods.size} ${total.bound.value} ${total.usedCpu.value} ${total.pending.value} ${total.running.value}`;
  for (let isMoving = true; isMoving;) {
    const state = stateNow();
    const quietSeconds = total.pending.value === 0 ? 0.3 : 3;
    isMoving = await until(context, () => stateNow() !== state, clock.time() + quietSeconds);
  }
}

/** Neighbours of one kind go together. Kinds keep their order, as a namespace must come before what is in it. */
function batches(workloads: Workload[]): Workload[][] {
  const list: Workload[][] = [];
  let ids = new Set<string>();
  for (const workload of workloads) {
    const first = list.at(-1)?.[0];
    if (
      first?.kind !== workload.kind ||
      placementOrderOf(first) !== placementOrderOf(workload) ||
      ids.has(idOf(workload))
    ) {
      list.push([]);
      ids = new Set();
    }
    list.at(-1)?.push(workload);
    ids.add(idOf(workload));
  }
  return list;
}

export async function applyAll(
  { workloads }: { workloads: Workload[] },
  context: RunContext,
  { inOrder = true } = {},
): Promise<void> {
  const changes = workloads.filter(mayBeLoad).map((workload) => {
    const wanted = demandOf(workload);
    return wanted === undefined ? 0 : wanted - context.workloads.countOf(workload);
  });
  // What does not say how many pods it wants, such as a DaemonSet, can only add some.
  const isUnsaid = changes.length > 0 && changes.every((change) => change === 0);
  noteLoad(context, sum(changes) || Number(isUnsaid));
  let order: string | undefined;
  for (const batch of batches(workloads)) {
    if (inOrder && order !== undefined && order !== placementOrderOf(batch[0])) await settle(context);
    order = placementOrderOf(batch[0]);
    await inParallel(batch, (workload) => context.workloads.apply(workload, context.signal), context.signal);
  }
}
