/** Messages quote users' keys and values, which can be of any length. Both ends stay, since the fix comes last. */
export function shorten(message: string): string {
  const clip = (text: string, most: number): string =>
    text.length > most ? `${text.slice(0, most / 2)}...${text.slice(-most / 2)}` : text;
  const lines = message.split("\n").map((line) =>
    clip(
      line.replace(/\S+/g, (word) => clip(word, 400)),
      2000,
    ),
  );
  return clip(lines.join("\n"), 10_000);
}

/** The one error of the public API. "input" is bad usage or configuration, and "failure" anything else. */
export class KwokProviderError extends Error {
  override readonly name = "KwokProviderError";
  readonly code: "input" | "failure";

  constructor(code: KwokProviderError["code"], message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Bad usage or configuration. The message names the source, the field and the fix; the exit code is 2. */
export class InputError extends KwokProviderError {
  /** Set for the causes that `doctor` tells apart. */
  readonly kind: "missing-configmap" | "no-groups" | undefined;

  constructor(message: string, options?: ErrorOptions & { kind?: InputError["kind"] }) {
    super("input", shorten(message), options);
    this.kind = options?.kind;
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && error.message === "") return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
