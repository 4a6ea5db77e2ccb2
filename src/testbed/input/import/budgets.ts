import { z } from "zod";
import { groupBy, sortedValues } from "../../../base/order.js";
import { check } from "../../../base/schema.js";
import { sumOf } from "../../../base/sum.js";
import { countsReplicas, desiredHealthy } from "../../../kube/budget.js";
import type { BudgetAmounts } from "../../../kube/budget.js";
import { inNamespaces, LabelIndex, withNamespace } from "../../../kube/label-index.js";
import type { Metadata } from "../../../kube/model.js";
import { requirementsOf } from "../../../kube/selector.js";
import type { LabelSelector } from "../../../kube/selector.js";
import { idOf } from "../workload/workload.js";
import type { Inventory } from "./inventory.js";
import { createNames } from "./names.js";
import type { Names } from "./names.js";
import type { PodGroup } from "./pod-groups.js";
import { renamePodSelector } from "./rename-spec.js";

const hint = "write a whole number, or a percentage such as 50%";
const amount = z.union([z.int().min(0), z.string().regex(/^\d+%$/, hint)], hint).optional();

const budgetSchema = z.object({
  spec: z
    .object({
      minAvailable: amount,
      maxUnavailable: amount,
      unhealthyPodEvictionPolicy: z.string().optional(),
      selector: z.custom<LabelSelector>().optional(),
    })
    .prefault({}),
  status: z
    .object({
      disruptionsAllowed: z.int().optional(),
      conditions: z.array(z.object({ reason: z.string().optional() })).optional(),
    })
    .prefault({}),
});

export type BudgetSpec = z.output<typeof budgetSchema>["spec"];

export interface BudgetFacts {
  namespace: string;
  name: string;
  spec: BudgetSpec;
  /** The disruptions that it allows, by its status. */
  allowed: number | undefined;
  /** Kubernetes cannot count its pods' replicas, as their operator does not tell them, and so allows no disruption. */
  isBroken: boolean;
}

export function budgetFactsOf(item: { metadata: Metadata }, where: string): BudgetFacts {
  const { spec, status } = check(budgetSchema, item, where);
  return {
    namespace: item.metadata.namespace || "default",
    name: item.metadata.name,
    spec,
    allowed: status.disruptionsAllowed,
    isBroken: status.conditions?.some(({ reason }) => reason === "SyncFailed") ?? false,
  };
}

/**
 * A budget counts all the replicas of a controller, also if it covers only some of its pods. Where the model divides
 * that controller, this returns the number of pods that the budget keeps Ready.
 */
function keptOfDivided(
  { namespace, spec }: BudgetFacts,
  index: LabelIndex<PodGroup>,
  byOwner: Map<string, PodGroup[]>,
): number | undefined {
  if (!spec.selector || !countsReplicas(spec)) return undefined;
  const requirements = requirementsOf(renamePodSelector(spec.selector, createNames(false)));
  const covered = index.matching([inNamespaces([namespace]), ...requirements]);
  if (covered.some(({ kind }) => kind === "Job" || kind === "DaemonSet")) return undefined;
  const parts = [...new Set(covered.map(idOf))].flatMap((id) => byOwner.get(id) ?? []);
  const expected = sumOf(parts, ({ pods }) => pods.length);
  return parts.length > covered.length ? desiredHealthy(spec, expected) : undefined;
}

/** Returns each budget with the spec that it has in the model. */
export function importBudgets(
  { budgets, notes }: Inventory,
  podGroups: PodGroup[],
  names: Names,
): BudgetFacts[] {
  const owned = podGroups.filter(({ kind, pods }) => kind !== "Pod" && pods.length > 0);
  const index = new LabelIndex(owned.map((each) => [each, withNamespace(each)]));
  const byOwner = groupBy(owned, idOf);
  return sortedValues(budgets).map((budget) => {
    const { namespace, name, spec, isBroken } = budget;
    const note = (what: string): void => notes.add(what, { kind: "PodDisruptionBudget", namespace, name });
    const kept = keptOfDivided(budget, index, byOwner);
    let amounts: BudgetAmounts = {};
    if (isBroken) {
      note("given maxUnavailable: 0, as their status says that Kubernetes cannot work them out");
      amounts = { minAvailable: undefined, maxUnavailable: 0 };
    } else if (kept !== undefined && kept >= 0) {
      note(
        "given the minAvailable that they come to now, as they cover a part of a workload that the model divides",
      );
      amounts = { minAvailable: kept, maxUnavailable: undefined };
    }
    return { ...budget, spec: { ...spec, ...amounts, selector: renamePodSelector(spec.selector, names) } };
  });
}
