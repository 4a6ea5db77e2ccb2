import { inParallel } from "../../../base/in-parallel.js";
import { formatTime } from "../../../base/wording.js";
import { keys } from "../../../cloud/config/keys.js";
import { orMissing } from "../../../kube/api-error.js";
import { mergePatch, path } from "../../../kube/client.js";
import { listAll } from "../../../kube/list.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { Pod } from "../../../kube/pod.js";
import { retrying } from "../../../kube/retry.js";
import type { TaskOf } from "../../input/scenario/task.js";
import { settle } from "./apply.js";
import type { RunContext } from "./context.js";
import { scanOffsetOf } from "./scan-offset.js";

/** For the provider's restart and the autoscaler's start. */
const marginMs = 30_000;

/** kwok and the Job controller go by the date, and would take the work that is under way as done. */
async function postponeWork(ms: number, { target: { client }, clock, signal }: RunContext): Promise<void> {
  const patch = (target: string, body: object): Promise<unknown> =>
    retrying(() => orMissing(client.text("PATCH", target, { body, contentType: mergePatch })));
  const pods = await listAll<Pod>(client, "/api/v1/pods", { fieldSelector: "status.phase=Running" });
  const working = pods.filter(({ metadata }) => metadata.annotations?.[keys.runsFor] !== undefined);
  await inParallel(working, ({ metadata: { namespace = "", name }, status }) =>
    patch(path`/api/v1/namespaces/${namespace}/pods/${name}/status`, {
      status: { startTime: new Date(Date.parse(status?.startTime ?? "") + ms).toISOString() },
    }),
  );
  const jobs = await listAll<KubeObject>(client, "/apis/batch/v1/jobs");
  const limited = jobs.filter(({ spec }) => spec?.activeDeadlineSeconds);
  await inParallel(limited, ({ metadata: { namespace = "", name }, spec }) =>
    patch(path`/apis/batch/v1/namespaces/${namespace}/jobs/${name}`, {
      spec: { activeDeadlineSeconds: Number(spec?.activeDeadlineSeconds) + Math.round(ms / 1000) },
    }),
  );
  // No time is skipped until both have seen that.
  await clock.sleepUntil(clock.time() + 5, signal);
}

/** Brings the date near. `reachStart` moves it the rest of the way, once the autoscaler has started. */
export async function setClock({ ms, hasCronJobs }: TaskOf<"set-clock">, context: RunContext): Promise<void> {
  const { clock, target, signal, emit, history, observer, progress } = context;
  await settle(context);
  if (clock.kind !== "skipping") {
    const problem = "Only a lab that skips time can set the time of day";
    progress(`warning: ${problem.toLowerCase()}, so startAt is ignored`);
    if (hasCronJobs) emit({ type: "doubt", note: `${problem}, so CronJobs went by the machine's.` });
    return;
  }
  async function move(): Promise<void> {
    await postponeWork(Math.max(0, ms - clock.wallMs()), context);
    await clock.advanceWall(ms - marginMs - scanOffsetOf(history) * 1000, signal);
    // The provider counts its nodes' lifetimes by the date, and would end at once all that were due meanwhile.
    await target.restartProvider?.();
    // The moments in which its metrics could not be read must be well over when the steps begin.
    await observer.poll();
    await clock.sleepUntil(clock.time() + 2, signal);
  }
  const { withoutAutoscaler } = target;
  // After a warm-up the autoscaler runs already, and its calls would fail while the provider restarts.
  if (history.run.hasWarmUp && withoutAutoscaler)
    await observer.restartAutoscaler(() => withoutAutoscaler(move));
  else await move();
}

export async function reachStart(ms: number, { clock, workloads, signal, emit }: RunContext): Promise<void> {
  await clock.advanceWall(ms, signal);
  const lateSeconds = clock.kind === "skipping" ? (clock.wallMs() - ms) / 1000 : 0;
  if (lateSeconds > 60)
    emit({
      type: "doubt",
      note: `The setup took so long that the steps began ${formatTime(lateSeconds)} after startAt.`,
    });
  await workloads.releaseCronJobs(signal);
}
