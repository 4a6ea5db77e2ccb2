import { KwokProviderError, messageOf } from "../base/errors.js";

/** Whatever goes wrong leaves the library as its one error class. */
export async function guarded<Result>(action: () => Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (cause) {
    throw cause instanceof KwokProviderError
      ? cause
      : new KwokProviderError("failure", messageOf(cause), { cause });
  }
}

export const silent = (): void => {};
