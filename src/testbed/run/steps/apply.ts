import { inParallel } from "../../../base/in-parallel.js";
import { waitFor } from "../../../base/wait-for.js";
import { keys } from "../../../cloud/config/keys.js";
import type { TaskOf } from "../../input/scenario/task.js";
import { demandOf, idOf } from "../../input/workload/workload.js";
import type { Workload } from "../../input/workload/workload.js";
import type { RunContext } from "./context.js";
import { noteLoad } from "./load-change.js";

const waveOf = (workload: Workload | undefined): string | undefined =>
  workload && "manifest" in workload ? workload.manifest.metadata.annotations?.[keys.wave] : undefined;

/** Waits until the scheduler has placed what it can, which shows as no pod having come or been bound for a while. */
async function settle({ history: { census }, signal }: RunContext): Promise<void> {
  let [state, since] = ["", 0];
  const isQuiet = (): boolean => {
    const { pending, bound, usedCpu } = census.total;
    const now = `${census.pods.size} ${bound.value} ${usedCpu.value}`;
    if (now !== state) [state, since] = [now, performance.now()];
    return performance.now() - since > (pending.value === 0 ? 300 : 3000);
  };
  await waitFor(isQuiet, { timeoutMs: Infinity, everyMs: 50, signal, onTimeout: () => "" });
}

/** Neighbours of one kind go together. Kinds keep their order, as a namespace must come before what is in it. */
function batches(workloads: Workload[]): Workload[][] {
  const list: Workload[][] = [];
  let ids = new Set<string>();
  for (const workload of workloads) {
    const first = list.at(-1)?.[0];
    if (first?.kind !== workload.kind || waveOf(first) !== waveOf(workload) || ids.has(idOf(workload)))
      [list[list.length], ids] = [[], new Set()];
    list.at(-1)?.push(workload);
    ids.add(idOf(workload));
  }
  return list;
}

export async function applyAll({ workloads }: TaskOf<"apply">, context: RunContext): Promise<void> {
  const changes = workloads.map(
    (workload) => (demandOf(workload) ?? 0) - context.workloads.countOf(workload),
  );
  // What does not say how many pods it wants, such as a CronJob, can only add some.
  noteLoad(
    context,
    changes.reduce((sum, change) => sum + change, 0) || Number(changes.every((change) => change === 0)),
  );
  let wave: string | undefined;
  for (const batch of batches(workloads)) {
    if (wave !== undefined && wave !== waveOf(batch[0])) await settle(context);
    wave = waveOf(batch[0]);
    await inParallel(batch, (workload) => context.workloads.apply(workload, context.signal), context.signal);
  }
}
