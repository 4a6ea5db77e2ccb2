import { durationMs } from "../../../../base/duration.js";
import { strict } from "../../../../base/schema.js";
import { poolCount } from "../../workload/pool.js";
import { findScalable, workloadName } from "../scalable.js";
import { defineStep } from "../step.js";
import type { Action, Loading } from "../step.js";

function resize(
  verb: string,
  { workload: name, to }: { workload: string; to: number },
  seconds: number,
  loading: Loading,
): Action {
  const workload = findScalable(name, loading);
  return {
    title: `${verb} ${workload.name} to ${to}`,
    changesLoad: true,
    seconds,
    task: { do: "resize", workload, to, seconds },
  };
}

export const scale = defineStep({
  schema: strict({ workload: workloadName, to: poolCount }).describe(
    "sets a manifest's replicas, or a pool's count",
  ),
  resolve: (written, loading) => resize("scale", written, 0, loading),
});

export const ramp = defineStep({
  schema: strict({ workload: workloadName, to: poolCount, over: durationMs }).describe(
    "scales in even steps",
  ),
  resolve: (written, loading) => resize("ramp", written, written.over / 1000, loading),
});
