export const decisionKinds = [
  "scale-up",
  "refusal",
  "failure",
  "backoff",
  "give-up",
  "scale-down",
  "eviction",
  "halt",
] as const;

export type DecisionKind = (typeof decisionKinds)[number];
