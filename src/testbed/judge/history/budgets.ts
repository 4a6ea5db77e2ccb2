import { holds, requirementsOf } from "../../../kube/selector.js";
import type { EventOf } from "../../record/events.js";
import type { ClusterState } from "./cluster-state.js";
import type { PodLife } from "./tally.js";

export function budgetsOver(
  { cluster: { budgets } }: { cluster: ClusterState },
  { id, shape: { labels = {} } }: PodLife,
): EventOf<"budget">[] {
  const namespace = id.split("/")[0];
  return [...budgets.values()].filter(
    (budget) =>
      budget.id.startsWith(`${namespace}/`) && requirementsOf(budget).every((each) => holds(each, labels)),
  );
}
