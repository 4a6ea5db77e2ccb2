import { digestOfInput } from "../config/digest.js";
import type { Input } from "../config/documents.js";
import type { ProviderClient } from "../grpc/client.js";
import type { KubeClient } from "../kube/client.js";
import type { DirectClient } from "../kube/direct-client.js";
import { readStatus, stateRef } from "../kube/state-store.js";
import { waitFor } from "../wait-for.js";

/** Where a scenario runs: a throwaway lab, or a cluster that has the provider and an autoscaler. */
export interface Target {
  client: DirectClient;
  owner: string;
  /** The configuration in force when the first step begins. */
  input: Input;
  versions: Record<string, string | null>;
  autoscalerFlags: string[];
  provider: ProviderClient;
  /** Each resolves to undefined if the metrics are out of reach. */
  scrape: Record<"provider" | "autoscaler", () => Promise<string | undefined>>;
  /** Resolves once the provider has the new configuration in force. */
  configure(input: Input): Promise<void>;
  restartAutoscaler(): Promise<void>;
  /** Throws if a component has died. */
  checkHealth(): void;
  /** `removeWorkloads` is called if the cluster outlives the run. */
  close(removeWorkloads: () => Promise<void>): Promise<void>;
}

export async function fetchMetrics(url: string): Promise<string> {
  return (await fetch(url, { signal: AbortSignal.timeout(10_000) })).text();
}

export async function waitForConfig(
  client: KubeClient,
  namespace: string,
  owner: string,
  input: Input,
): Promise<void> {
  const status = (): ReturnType<typeof readStatus> => readStatus(client, stateRef(namespace, owner));
  const digest = digestOfInput(input);
  await waitFor(async () => (await status())?.configDigest === digest, {
    timeoutMs: 30_000,
    onTimeout: async () =>
      `the provider did not take up the new configuration in 30 s: ${(await status())?.configError ?? "is it running, and reading its ConfigMaps and not -f files?"}`,
  });
}
