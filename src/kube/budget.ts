export const budgetKind = "PodDisruptionBudget";

export interface BudgetAmounts {
  minAvailable?: number | string;
  maxUnavailable?: number | string;
}

/** Kubernetes rounds a percentage up. */
const amountOf = (written: number | string, total: number): number =>
  typeof written === "number" ? written : Math.ceil((Number.parseInt(written) * total) / 100);

/** Only a budget with a whole `minAvailable` goes by its pods alone. Any other adds up the replicas of their controllers. */
export const countsReplicas = ({ minAvailable }: BudgetAmounts): boolean => typeof minAvailable !== "number";

/** Returns how many pods a budget keeps Ready, of the `expected` replicas. NaN for a budget without an amount. */
export const desiredHealthy = (
  { minAvailable = NaN, maxUnavailable }: BudgetAmounts,
  expected: number,
): number =>
  maxUnavailable === undefined
    ? amountOf(minAvailable, expected)
    : Math.max(0, expected - amountOf(maxUnavailable, expected));
