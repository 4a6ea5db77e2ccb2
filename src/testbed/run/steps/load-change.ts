import type { Point } from "../../input/scenario/task.js";
import { idOf, resized } from "../../input/workload/workload.js";
import type { Workload } from "../../input/workload/workload.js";
import type { RunContext } from "./context.js";

/** These make no pod as they are applied. What an HPA or a CronJob does later is seen in the cluster. */
export const mayBeLoad = ({ kind }: Workload): boolean =>
  !/^(HorizontalPodAutoscaler|CronJob|PriorityClass|ConfigMap|Secret|Service)$/.test(kind);

export function noteLoad({ emit }: RunContext, change: number): void {
  if (change !== 0) emit({ type: "load", direction: change > 0 ? "up" : "down" });
}

export function noteLag({ emit, clock }: RunContext, dueAt: number): void {
  const seconds = clock.time() - dueAt;
  if (seconds >= 1) emit({ type: "lag", seconds });
}

// More writes than this to one workload would only queue.
const writeEveryMs = 50;

/** Moves a workload along the points, a replica at a time. A slow write skips sizes, and delays no later one. */
export async function followPoints(context: RunContext, workload: Workload, points: Point[]): Promise<void> {
  const { clock, workloads, signal } = context;
  const start = clock.time();
  let size = workloads.currentSize(workload);
  let direction = 0;
  let index = 0;
  await clock.sleepUntil(start + (points[0]?.[0] ?? 0), signal);
  for (let dueAt = clock.time(); ;) {
    const elapsed = clock.time() - start;
    while ((points[index + 1]?.[0] ?? Infinity) <= elapsed) index++;
    const [fromAt, from] = points[index] ?? [0, size];
    const [toAt, to] = points[index + 1] ?? [Infinity, from];
    const moved = Math.floor(Math.abs(to - from) * ((elapsed - fromAt) / (toAt - fromAt)) + 1e-6);
    const next = from + Math.sign(to - from) * moved;
    if (next !== size) {
      if (Math.sign(next - size) !== direction) noteLoad(context, (direction = Math.sign(next - size)));
      await workloads.apply(
        resized(workloads.applied.get(idOf(workload)) ?? workload, (size = next)),
        signal,
      );
      noteLag(context, dueAt);
    }
    if (toAt === Infinity) return;
    dueAt = start + (to === from ? toAt : fromAt + ((toAt - fromAt) * (moved + 1)) / Math.abs(to - from));
    await clock.sleepUntil(
      Math.min(Math.max(dueAt, start + elapsed + writeEveryMs / 1000), start + toAt),
      signal,
    );
  }
}
