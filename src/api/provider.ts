import { pino } from "pino";
import { defaultConfigMap } from "../cloud/config/keys.js";
import { defaultMaxNodes } from "../cloud/config/limits.js";
import { startProvider as start } from "../cloud/provider/provider.js";
import type { Provider, ProviderOptions as FullOptions } from "../cloud/provider/provider.js";
import { guarded } from "./guard.js";

export type { Provider };

/** The flags of `serve`, with the same defaults. Without a pino `logger` it logs nothing. */
export type ProviderOptions = Partial<Omit<FullOptions, "inLab">>;

/** Runs the provider in this process. */
export function startProvider(options: ProviderOptions = {}): Promise<Provider> {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return guarded(() =>
    start({
      name: "default",
      listen: "127.0.0.1:8086",
      configMap: defaultConfigMap,
      files: [],
      onCleanup: "delete",
      registerReady: false,
      maxNodes: defaultMaxNodes,
      insecure: false,
      logger: options.logger ?? pino({ enabled: false }),
      ...given,
    }),
  );
}
