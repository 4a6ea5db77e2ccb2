/** Listed for users in docs/import.md. */
export const dumpLimits = {
  fileBytes: 2 * 2 ** 30,
  objectBytes: 8 * 2 ** 20,
  /** Of the items that wait for their list to name their kind. */
  untypedBytes: 256 * 2 ** 20,
  nodes: 10_000,
  pods: 300_000,
} as const;

export const objectTooLarge =
  "holds an object of more than the limit of 8 MiB, or a list that is not laid out as kubectl writes it. Save it again with kubectl -o json.";
