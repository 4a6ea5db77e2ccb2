export const decisionKinds = [
  "scale-up",
  "refusal",
  "failure",
  "backoff",
  "give-up",
  "scale-down",
  "failed-removal",
  "eviction",
  "halt",
  /** An HPA's, of a workload's size. */
  "rescale",
] as const;

export type DecisionKind = (typeof decisionKinds)[number];
