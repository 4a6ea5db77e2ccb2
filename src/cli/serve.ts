import { once } from "node:events";
import { startProvider } from "../api/provider.js";
import { InputError } from "../base/errors.js";
import { createLogger } from "../cloud/provider/logger.js";
import type { ProviderOptions } from "../cloud/provider/provider.js";
import { interruptSignal } from "./interrupt.js";

interface ServeFlags extends Omit<ProviderOptions, "files" | "tls" | "logger"> {
  file?: string[];
  tlsCert?: string;
  tlsKey?: string;
  tlsClientCa?: string;
  logLevel: string;
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { tlsCert: cert, tlsKey: key, tlsClientCa: clientCa } = flags;
  const tls = cert && key && clientCa ? { cert, key, clientCa } : undefined;
  if (!tls && (cert ?? key ?? clientCa) !== undefined) {
    throw new InputError("--tls-cert, --tls-key and --tls-client-ca go together; pass all three or none.");
  }
  // A lab's clock sends this after a skip. Any signal that is handled has Node look at its timers.
  if (flags.inLab) process.on("SIGURG", () => {});
  const logger = await createLogger(flags.logLevel);
  const interrupted = once(interruptSignal(), "abort");
  const provider = await Promise.race([
    startProvider({ ...flags, files: flags.file ?? [], tls, logger }),
    interrupted.then(() => undefined),
  ]);
  const failure = await Promise.race([interrupted.then(() => undefined), provider?.failure]);
  if (failure) throw failure;
  await provider?.stop();
  logger.info("stopped; the nodes stay");
  // A start or a retry that is still waiting on the API server has nothing left to do.
  process.exit();
}
