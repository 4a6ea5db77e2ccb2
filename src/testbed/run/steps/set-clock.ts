import { formatTime } from "../../../base/wording.js";
import type { TaskOf } from "../../input/scenario/task.js";
import { settle } from "./apply.js";
import type { RunContext } from "./context.js";

/** For the provider's restart and the autoscaler's start. */
const marginMs = 60_000;

/** Brings the date near. `reachStart` moves it the rest of the way, once the autoscaler has started. */
export async function setClock({ ms, hasCronJobs }: TaskOf<"set-clock">, context: RunContext): Promise<void> {
  const { clock, target, signal, emit, poll, progress } = context;
  await settle(context);
  if (!clock.advanceWall(ms - marginMs)) {
    const problem = "Only speed auto in a lab can set the time of day";
    progress(`warning: ${problem.toLowerCase()}, so startAt is ignored`);
    if (hasCronJobs) emit({ type: "doubt", note: `${problem}, so CronJobs went by the machine's.` });
    return;
  }
  // It counts its nodes' lifetimes by the date, and would end at once all that were due meanwhile.
  await target.restartProvider?.();
  // The moments in which its metrics could not be read must be well over when the steps begin.
  await poll();
  await clock.sleepUntil(clock.time() + 2, signal);
}

export async function reachStart(ms: number, { clock, workloads, signal, emit }: RunContext): Promise<void> {
  const lateSeconds = clock.advanceWall(ms) ? (clock.wallMs() - ms) / 1000 : 0;
  if (lateSeconds > 60)
    emit({
      type: "doubt",
      note: `The setup took so long that the steps began ${formatTime(lateSeconds)} after startAt.`,
    });
  await workloads.releaseCronJobs(signal);
}
