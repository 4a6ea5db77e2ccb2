import { formatTime, plural, someOf } from "../../../base/wording.js";
import type { EventOf, GroupFacts } from "../../record/events.js";
import { budgetsOver } from "../history/budgets.js";
import { timerSeconds } from "../history/group-options.js";
import type { History } from "../history/history.js";
import { tenantsOf } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import type { Planner } from "./planner.js";

function causeAndFixOf({
  error,
  unready,
  isTight = !unready,
}: EventOf<"budget">): [cause: string, fix: string] {
  if (error)
    return [
      `, as its controller fails on it: ${error}`,
      "Narrow its selector to the pods of workloads that can be scaled, or give it a whole number as minAvailable.",
    ];
  const loosen = "Let it allow one eviction, and add a replica first if the workload cannot spare one.";
  if (!unready) return ["", loosen];
  const sick = `${unready} of the pods that it covers ${unready > 1 ? "are" : "is"} not Ready`;
  return isTight
    ? [`, and ${sick}`, `Get those pods running. ${loosen}`]
    : [
        `, as ${sick}`,
        "Get those pods running. A looser budget would only let the healthy ones be evicted too.",
      ];
}

export function spentBudgetReason(budget: EventOf<"budget">, pod: PodLife): Reason {
  const [cause, fix] = causeAndFixOf(budget);
  const message = `the PodDisruptionBudget ${budget.id} allows no eviction of ${pod.id}${cause}`;
  return { ...lasting("disruption-budget", message, fix), holders: [budget.id] };
}

/** Why the API server would refuse an eviction that the autoscaler expects to work. */
export function refusalOf(history: History, pod: PodLife, hasFailed: boolean): Reason | undefined {
  const budgets = budgetsOver(history, pod);
  const names = budgets.map(({ id }) => id);
  const [only] = budgets;
  // The annotation makes the autoscaler skip the budget, which a drain nearby may have spent only for a moment.
  const staysSpent = only?.allowed === 0 && (hasFailed || only.isTight === true || only.error !== undefined);
  if (names.length === 1 && staysSpent && pod.shape.safeToEvict === "true")
    return spentBudgetReason(only, pod);
  if (names.length < 2) return undefined;
  const reason = lasting(
    "overlapping-budgets",
    `every drain fails, as ${pod.id} has more than one PodDisruptionBudget (${someOf(names)}) and the API server evicts no such pod`,
    "Narrow or delete budgets until one covers it.",
  );
  return { ...reason, holders: names };
}

/** Returns a reason for each budget whose evictions the autoscaler has set aside for nodes that go before this one. */
export function sharedBudgetReasons(
  history: History,
  node: NodeLife,
  group: GroupFacts,
  planner: Planner,
): Reason[] {
  if (planner.unneeded.size === 0) return [];
  const unneededTime = formatTime(timerSeconds(history.tuning.flags, "scale-down-unneeded-time", group));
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
