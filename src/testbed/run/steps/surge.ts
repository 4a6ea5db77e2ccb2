import { inParallel } from "../../../base/in-parallel.js";
import type { TaskOf } from "../../input/scenario/task.js";
import { idOf, resized } from "../../input/workload/workload.js";
import type { RunContext } from "./context.js";
import { noteLoad } from "./load-change.js";

/** Raises each workload's traffic if it has any, so that its HPA follows, and otherwise its replicas. */
export async function surge(task: TaskOf<"surge">, context: RunContext): Promise<void> {
  const { clock, emit, history, workloads, signal } = context;
  const { total, externalMetrics } = history.cluster;
  const start = clock.time();
  const series = [
    ...[...total.traffic].map(([name, { demand }]) => ({ series: name, value: demand.at(start) })),
    ...[...externalMetrics].map(([name, curve]) => ({
      series: name,
      isExternal: true,
      value: curve.at(start),
    })),
  ];
  const followers = new Set(externalMetrics.size > 0 ? task.byExternalMetric : []);
  const sized = task.workloads
    .filter((each) => !total.traffic.has(workloads.figureName(each)) && !followers.has(idOf(each)))
    .map((each) => ({
      workload: workloads.applied.get(idOf(each)) ?? each,
      size: workloads.currentSize(each),
    }));

  async function setLoad(factor: number, direction: 1 | -1): Promise<void> {
    noteLoad(context, direction * sized.length);
    for (const each of series) emit({ type: "traffic", ...each, value: each.value * factor, perSecond: 0 });
    await inParallel(
      sized,
      ({ workload, size }) =>
        workloads.apply(resized(workload, Math.ceil(size * factor - 1e-9) || 0), signal),
      signal,
    );
  }
  await setLoad(1 + task.by, 1);
  await clock.sleepUntil(start + task.seconds, signal);
  await setLoad(1, -1);
}
