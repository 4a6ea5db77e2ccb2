import { groupBy } from "../../../../base/order.js";
import { sumOf } from "../../../../base/sum.js";
import { plural } from "../../../../base/wording.js";
import { namesNode } from "../../../../kube/pod.js";
import type { Past } from "../../prometheus/recording.js";
import { idOf } from "../../workload/workload.js";
import type { Inventory } from "../inventory.js";
import { replicasIn } from "../past-series.js";
import type { Answers, ClusterState, PodState } from "./cluster-state.js";
import { constraintsOf, createNodeFinder } from "./fit.js";

const byWorkload = ({ pods }: ClusterState): Map<string, [PodState, ...PodState[]]> =>
  groupBy(
    pods.filter(({ owner }) => owner?.replicas !== undefined),
    ({ workload }) => idOf({ namespace: undefined, ...workload }),
  );

const sizeOf = (pods: PodState[]): number => sumOf(pods, ({ count }) => count);

/** Returns a function that says what a workload's pods are, in all that a replay's start could lose. */
function describer({ nodes }: ClusterState): (pods: PodState[], size: number) => string {
  const findNodes = createNodeFinder(nodes);
  return (pods, size) => {
    const parts = new Set(pods.filter(({ count }) => count > 0).map(({ owner }) => owner?.id)).size;
    const isStranded = pods.some(({ kind, volumes, count }) => {
      const constraints = constraintsOf(kind, volumes);
      return count > 0 && constraints.terms.flat().some(namesNode) && findNodes(constraints).length === 0;
    });
    const kinds = size > 1 ? (parts > 1 ? ` of ${parts} kinds` : " that are all alike") : "";
    return `starts with ${plural(size, "pod")}${kinds}${isStranded && size > 0 ? ", one of them tied to a node that is not there" : ""}`;
  };
}

/** What each workload should start a replay with: the pods of `today`, as many as the history first records. */
export function askRecordedStart(today: ClusterState, past: Past, { createdMs }: Inventory): Answers {
  const { counts } = replicasIn(past.replicas);
  const describe = describer(today);
  return new Map(
    [...byWorkload(today)].map(([id, pods]) => {
      const series = counts.get(id) ?? [];
      const madeAt = (createdMs.get(id) || Infinity) / 1000;
      // A series that is missing from a whole answer had no pods, unless the dump shows that its workload existed.
      const wasAbsent =
        series.length > 0 ? Number.isNaN(series[0]) && past.replicas.isWholeAt(0) : madeAt < Infinity;
      const size =
        wasAbsent && madeAt > past.period.from ? 0 : (series.find((count) => count >= 0) ?? sizeOf(pods));
      return [id, { subject: pods[0].workload, text: describe(pods, Math.round(size)) }];
    }),
  );
}

/** What each workload starts a replay with. */
export function askStart(start: ClusterState): Answers {
  const describe = describer(start);
  return new Map(
    [...byWorkload(start)].map(([id, pods]) => [
      id,
      { subject: pods[0].workload, text: describe(pods, sizeOf(pods)) },
    ]),
  );
}
