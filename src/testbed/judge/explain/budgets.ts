import { formatTime, plural, someOf } from "../../../base/wording.js";
import type { EventOf } from "../../record/events.js";
import { budgetsOver } from "../history/budgets.js";
import type { History } from "../history/history.js";
import { tenantsOf } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import type { Planner } from "./planner.js";

export function spentBudgetReason({ id, unready }: EventOf<"budget">, pod: PodLife): Reason {
  const message = `the PodDisruptionBudget ${id} allows no eviction of ${pod.id}`;
  const reason = unready
    ? lasting(
        "disruption-budget",
        `${message}, as ${unready} of the pods that it covers ${unready > 1 ? "are" : "is"} not Ready`,
        "Get those pods running. A looser budget would only let the healthy ones be evicted too.",
      )
    : lasting(
        "disruption-budget",
        message,
        "Let it allow one eviction, and add a replica first if the workload cannot spare one.",
      );
  return { ...reason, holders: [id] };
}

/** Why the API server would refuse an eviction that the autoscaler expects to work. */
export function refusalOf(history: History, pod: PodLife): Reason | undefined {
  const names = budgetsOver(history, pod).map(({ id }) => id);
  if (names.length < 2) return undefined;
  const reason = lasting(
    "overlapping-budgets",
    `every drain fails, as ${pod.id} has more than one PodDisruptionBudget (${someOf(names)}) and the API server evicts no such pod`,
    "Narrow or delete budgets until one covers it.",
  );
  return { ...reason, holders: names };
}

/** Returns a reason for each budget whose evictions the autoscaler has set aside for nodes that go before this one. */
export function sharedBudgetReasons(history: History, node: NodeLife, planner: Planner): Reason[] {
  if (planner.unneeded.size === 0) return [];
  const unneededTime = formatTime(history.tuning.flags.seconds("scale-down-unneeded-time"));
  const budgets = new Set(tenantsOf(node).flatMap((pod) => budgetsOver(history, pod)));
  return [...budgets].flatMap(({ id, allowed }) => {
    const claimants = planner.claimantsOf(id);
    if (!allowed || claimants.length < allowed) return [];
    const ahead = [...new Set(claimants.map((pod) => pod.node?.name ?? ""))];
    const reason = passing(
      "shared-budget",
      `the PodDisruptionBudget ${id} allows ${plural(allowed, "eviction")} at a time, and the autoscaler has set that aside for ${someOf(ahead)}, which ${ahead.length > 1 ? "are" : "is"} already unneeded. So nodes with its pods go in turns, and each turn first waits ${unneededTime} as unneeded`,
      "Raise its maxUnavailable or lower its minAvailable, if the workload can spare more pods at once.",
    );
    return { ...reason, holders: [id] };
  });
}
