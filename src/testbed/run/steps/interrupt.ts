import { inParallel } from "../../../base/in-parallel.js";
import { keys } from "../../../cloud/config/keys.js";
import { zoneOf } from "../../../cloud/config/offerings.js";
import { serialOf } from "../../../cloud/fleet/instance.js";
import { diceFor } from "../../../cloud/fleet/random.js";
import { createNodeWriter } from "../../../cloud/state/node-writer.js";
import { hasStatus, isTransient } from "../../../kube/api-error.js";
import { drainOnce, evictionRetryMs } from "../../../kube/drain.js";
import { retrying } from "../../../kube/retry.js";
import type { TaskOf } from "../../input/scenario/task.js";
import { liveNodes } from "../../judge/explain/growth.js";
import type { RunContext } from "./context.js";
import { until } from "./until.js";

const notice = { key: keys.noticeTaint, value: "scenario", effect: "NoSchedule" };

/** Each round asks again for the evictions that a budget refused. */
async function drainUntil(
  names: string[],
  end: number,
  { target, clock, signal }: RunContext,
): Promise<void> {
  const left = new Set(names);
  async function drain(name: string): Promise<void> {
    if (await retrying(() => drainOnce(target.client, name))) left.delete(name);
  }
  while (left.size > 0 && clock.time() < end) {
    await clock.holding(() => inParallel([...left], drain, signal));
    await clock.sleepUntil(Math.min(end, clock.time() + evictionRetryMs / 1000), signal);
  }
}

export async function interruptNodes(
  { group, zone, place, share, drain, seconds }: TaskOf<"interrupt">,
  context: RunContext,
): Promise<void> {
  const { history, target, clock, emit, signal } = context;
  const at = clock.time();
  const candidates = liveNodes(history).flatMap(({ name, group: id, place: own, wasInterrupted }) =>
    id !== undefined &&
    !wasInterrupted &&
    id === (group ?? id) &&
    (zone === undefined || zoneOf(own) === zone)
      ? [
          {
            name,
            roll: diceFor(
              history.run.seed,
              id,
              serialOf(name),
            )(`interrupt ${history.steps.length} ${history.cloud.faults.length}`),
          },
        ]
      : [],
  );
  if (candidates.length === 0) throw new Error(`${place} has no node to interrupt`);
  const names = candidates
    .sort((a, b) => a.roll - b.roll)
    .slice(0, Math.max(1, Math.round(share * candidates.length)))
    .map(({ name }) => name);
  const writer = createNodeWriter(target.client, target.setting.owner);
  const shouldRetry = (error: unknown): boolean => isTransient(error) || hasStatus(error, 409);
  emit({ type: "fault", label: `interrupt ${place}` });
  const warn = (name: string): Promise<unknown> =>
    retrying(
      () =>
        writer.changeTaints(name, (taints) => [...taints.filter(({ key }) => key !== notice.key), notice]),
      { shouldRetry },
    );
  // The pause before a retry is on the machine's clock.
  await clock.holding(() => inParallel(names, warn, signal));
  if (drain) await drainUntil(names, at + seconds, context);
  await clock.sleepUntil(at + seconds, signal);
  await inParallel(names, (name) => retrying(() => writer.delete(name, undefined)), signal);
  // The next step must not go by a view of the cluster that still has these nodes.
  const areGone = (): boolean => names.every((name) => history.cluster.nodes.get(name)?.goneAt !== undefined);
  if (!(await until(context, areGone, clock.time() + 60)))
    throw new Error("the interrupted nodes are still there after a minute; look at their finalizers");
}
