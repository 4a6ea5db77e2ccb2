import type { Scenario } from "../../input/scenario/scenario.js";
import type { PodLife } from "../../judge/history/tally.js";
import { hasHostPath, ownersIn } from "./owners.js";

export type HasState = (pod: PodLife) => boolean;

/** An eviction costs a pod with state more than a restart. An emptyDir is no state, as every rollout loses it too. */
export function stateIn(scenario: Scenario): HasState {
  const withHostPath = new Set(
    [...ownersIn(scenario)].filter(([, { workloads }]) => workloads.some(hasHostPath)).map(([name]) => name),
  );
  return ({ shape, workload = "" }) =>
    shape.hasVolumeClaims === true || shape.controller !== "ReplicaSet" || withHostPath.has(workload);
}
