import { keys } from "../config/keys.js";
import { parseLedger } from "../fleet/ledger.js";
import type { Ledger } from "../fleet/ledger.js";
import { hasStatus, isTransient } from "./api-error.js";
import { metadataOnly } from "./client.js";
import type { KubeClient } from "./client.js";
import { applyConfigMap, getConfigMap } from "./config-maps.js";
import type { ObjectRef } from "./config-maps.js";
import { retrying } from "./retry.js";

/** What a provider says of itself, for `doctor` and `run`. It is never read back by the provider. */
export interface ProviderStatus {
  release: string;
  lastRefreshAt?: string;
  /** The digest of the config and templates in force. */
  configDigest: string;
  configError?: string;
}

export interface StateStore {
  load(): Promise<Ledger | undefined>;
  save(ledger: string, status: ProviderStatus): Promise<void>;
}

export function stateRef(namespace: string, owner: string): ObjectRef {
  return { namespace, name: `kwok-grpc-provider-state-${owner}` };
}

export async function readStatus(client: KubeClient, ref: ObjectRef): Promise<ProviderStatus | undefined> {
  const text = (await getConfigMap(client, ref))?.data?.status;
  return typeof text === "string" ? (JSON.parse(text) as ProviderStatus) : undefined;
}

// The caller must hear of a failure before the autoscaler's own 5 s deadline.
const saveWithinMs = 4000;

export function createStateStore(client: KubeClient, namespace: string, owner: string): StateStore {
  const ref = stateRef(namespace, owner);
  // Sent with each write, so that one which timed out cannot land on top of a later one.
  let resourceVersion: string | undefined;

  return {
    async load() {
      const state = await retrying(() => getConfigMap(client, ref));
      resourceVersion = state?.metadata.resourceVersion;
      const text = state?.data?.ledger;
      return typeof text === "string"
        ? parseLedger(text, `ConfigMap ${namespace}/${ref.name}, key "ledger"`)
        : undefined;
    },

    async save(ledger, status) {
      const options = { accept: metadataOnly, deadline: Date.now() + saveWithinMs };
      const data = { ledger, status: JSON.stringify(status) };
      const write = async (): Promise<void> => {
        try {
          const metadata = { ...ref, resourceVersion, labels: { [keys.owner]: owner } };
          resourceVersion = (await applyConfigMap(client, metadata, data, options)).metadata.resourceVersion;
        } catch (error) {
          if (hasStatus(error, 409))
            resourceVersion = (await getConfigMap(client, ref, options))?.metadata.resourceVersion;
          throw error;
        }
      };
      await retrying(write, {
        withinMs: saveWithinMs,
        shouldRetry: (error) => isTransient(error) || hasStatus(error, 409),
      });
    },
  };
}
