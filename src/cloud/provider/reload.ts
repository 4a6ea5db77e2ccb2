import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../base/errors.js";
import type { ConfigSource, Loaded } from "./config-source.js";

export interface ReloadOptions {
  apply(loaded: Loaded): void;
  reject(error: InputError): void;
  /** The source could not be reached; it is tried again. */
  unreachable(error: unknown): void;
  rest(): Promise<void>;
  signal: AbortSignal;
}

export async function followEdits(source: ConfigSource, options: ReloadOptions): Promise<void> {
  while (!options.signal.aborted) {
    await options.rest();
    try {
      const fingerprint = await source.fingerprint();
      if (fingerprint === source.loadedFingerprint()) continue;
      // A file that is half written can be valid, and would drain the groups that it lacks.
      await sleep(200);
      if (fingerprint !== (await source.fingerprint())) continue;
      const loaded = await source.load();
      if (!options.signal.aborted) options.apply(loaded);
    } catch (error) {
      if (options.signal.aborted) return;
      if (error instanceof InputError) options.reject(error);
      else options.unreachable(error);
    }
  }
}
