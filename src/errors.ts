/** Bad usage or configuration. The message names the source, the field and the fix; the exit code is 2. */
export class InputError extends Error {
  /** Set for the causes that `doctor` tells apart. */
  readonly kind: "missing-configmap" | "no-groups" | undefined;

  constructor(message: string, options?: ErrorOptions & { kind?: InputError["kind"] }) {
    super(message, options);
    this.kind = options?.kind;
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && error.message === "") return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
