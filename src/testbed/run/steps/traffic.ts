import { seriesName } from "../../input/scenario/series.js";
import type { TaskOf } from "../../input/scenario/task.js";
import type { RunContext } from "./context.js";

/** Records each turn of the curve at its time. The metrics API answers from that record, so nothing else is written. */
export async function followTraffic(
  { series, points }: TaskOf<"traffic">,
  { clock, emit, workloads, signal }: RunContext,
): Promise<void> {
  const start = clock.time();
  const named =
    "workload" in series
      ? { series: workloads.figureName(series.workload) }
      : { series: seriesName(series), isExternal: true };
  for (const [index, [at, value]] of points.entries()) {
    const [nextAt, next] = points[index + 1] ?? [Infinity, value];
    if (nextAt === at) continue;
    await clock.sleepUntil(start + at, signal);
    emit({ type: "traffic", at: start + at, ...named, value, perSecond: (next - value) / (nextAt - at) });
  }
}
