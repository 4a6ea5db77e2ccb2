/** Listed for users in docs/configuration.md. */
export const limits = {
  groups: 2_000,
  // Of one group, with each zone counted.
  offerings: 500,
  nameLength: 253,
  gpuTypes: 1_000,
  // Less a margin for the keys.
  configMapBytes: 1024 * 1024 - 1024,
  // A reply holds a template twice.
  templateBytes: 1024 * 1024,
  // What the autoscaler's gRPC client accepts.
  replyBytes: 4 * 1024 * 1024,
  requestBytes: 64 * 1024 * 1024,
  // Of one connection.
  callsInFlight: 1_000,
} as const;

export const defaultMaxNodes = 50_000;
