import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../base/errors.js";
import { hasStatus, isTransient } from "../../kube/api-error.js";
import { mergePatch, metadataOnly } from "../../kube/client.js";
import type { KubeClient, RequestOptions } from "../../kube/client.js";
import { applyConfigMap, configMapPath, getConfigMap } from "../../kube/config-maps.js";
import type { ConfigMap, ObjectRef } from "../../kube/config-maps.js";
import type { StringMap } from "../../kube/node.js";
import { retrying } from "../../kube/retry.js";
import { keys } from "../config/keys.js";
import { parseLedger } from "../fleet/ledger.js";
import type { Ledger } from "../fleet/ledger.js";
import type { InstanceSummary } from "../fleet/summary.js";
import { describeHolder, isKnownGone, newHolder, parseHolder } from "./holder.js";

/** What a provider says of itself, for `doctor` and `run`. It is never read back by the provider. */
export interface ProviderStatus {
  release: string;
  lastRefreshAt?: string;
  /** The digest of the config and templates in force. */
  configDigest: string;
  configError?: string;
  /** By group. The first release wrote none. */
  instances?: Record<string, InstanceSummary>;
  /** The id of the latest request that it has taken, and the groups that the autoscaler has yet to forget. */
  lastRequest?: string;
  toForget?: string[];
}

/** Another provider of the same name has the state. */
export class NameTakenError extends Error {}

/**
 * The state ConfigMap is also the lock, so that it needs no further right. Each write names its holder and the
 * version that it follows, so a provider that has lost the lock can acknowledge nothing more.
 */
export interface StateStore {
  /** Takes the lock, unless its holder shows that it is alive, and reads the ledger. */
  acquire(): Promise<Ledger | undefined>;
  save(ledger: string, status: ProviderStatus): Promise<void>;
  /** `wasTouched` if someone else has written since. Call it twice a second, and write if so: that is the sign of life. */
  look(): Promise<{ wasTouched: boolean; annotations: StringMap }>;
  /** Writes again what is there. */
  renew(): Promise<void>;
  /** Spares the next provider the wait. */
  release(): Promise<void>;
}

export function stateRef(namespace: string, owner: string): ObjectRef {
  return { namespace, name: `kwok-grpc-provider-state-${owner}` };
}

const sourceOf = ({ namespace, name }: ObjectRef, key: string): string =>
  `ConfigMap ${namespace}/${name}, key "${key}"`;

export function ledgerIn(state: ConfigMap | undefined, ref: ObjectRef): Ledger | undefined {
  const text = state?.data?.ledger;
  return typeof text === "string" ? parseLedger(text, sourceOf(ref, "ledger")) : undefined;
}

export function statusIn(state: ConfigMap | undefined, ref: ObjectRef): ProviderStatus | undefined {
  const text = state?.data?.status;
  try {
    return typeof text === "string" ? (JSON.parse(text) as ProviderStatus) : undefined;
  } catch (cause) {
    throw new InputError(
      `${sourceOf(ref, "status")}: not valid JSON. Restart the provider, which writes it anew.`,
      { cause },
    );
  }
}

export async function readStatus(client: KubeClient, ref: ObjectRef): Promise<ProviderStatus | undefined> {
  return statusIn(await getConfigMap(client, ref), ref);
}

const saveWithinMs = 4000;
const answerWithinMs = 2000;
// An apply ignores the version when it creates the object, and no object that exists has this one.
const noVersion = "1";

export async function createStateStore(
  client: KubeClient,
  namespace: string,
  owner: string,
): Promise<StateStore> {
  const ref = stateRef(namespace, owner);
  const self = await newHolder();
  // Sent with each write, so that one which timed out cannot land on top of a later one.
  let resourceVersion = noVersion;
  let written: StringMap = {};
  // Makes each write differ from the last, so that it shows.
  let writes = 0;
  const isWorthRetrying = (error: unknown): boolean =>
    hasStatus(error, 409) ||
    (isTransient(error) && !(error instanceof NameTakenError || error instanceof InputError));

  async function write(data: StringMap, options: RequestOptions, released?: true): Promise<void> {
    const metadata = { ...ref, resourceVersion, labels: { [keys.owner]: owner } };
    const holder = JSON.stringify({ ...self, released, writes: ++writes });
    const reply = await applyConfigMap(
      client,
      metadata,
      { ...data, holder },
      { ...options, accept: metadataOnly },
    );
    resourceVersion = reply.metadata.resourceVersion ?? noVersion;
    written = data;
  }

  function writeAsHolder(data: StringMap, released?: true): Promise<void> {
    const options = { deadline: Date.now() + saveWithinMs };
    const attempt = (): Promise<void> =>
      write(data, options, released).catch(async (error: unknown) => {
        if (!hasStatus(error, 409)) throw error;
        const state = await getConfigMap(client, ref, options);
        const holder = parseHolder(state?.data?.holder);
        if (holder && holder.id !== self.id)
          throw new NameTakenError(
            `another provider named "${owner}" (${describeHolder(holder)}) has taken over while this one did not answer.`,
          );
        resourceVersion = state?.metadata.resourceVersion ?? noVersion;
        throw error;
      });
    return retrying(attempt, { withinMs: saveWithinMs, shouldRetry: isWorthRetrying });
  }

  /** Knocks by changing an annotation, and returns the state as it is once the holder has had its time to write. */
  async function knock(): Promise<{ state: ConfigMap | undefined; wasAnswered: boolean }> {
    const body = { metadata: { annotations: { "kwok-grpc-provider/knock": `${self.id} ${Date.now()}` } } };
    const knocked = await client.json<ConfigMap>("PATCH", configMapPath(ref), {
      body,
      contentType: mergePatch,
    });
    await sleep(answerWithinMs);
    const state = await getConfigMap(client, ref);
    return { state, wasAnswered: state?.data?.holder !== knocked.data?.holder };
  }

  async function acquire(): Promise<Ledger | undefined> {
    let state = await getConfigMap(client, ref);
    let other = parseHolder(state?.data?.holder);
    if (other && other.id !== self.id && !(await isKnownGone(other, self))) {
      const reply = await knock();
      state = reply.state;
      other = parseHolder(state?.data?.holder);
      if (reply.wasAnswered && other && !other.released) {
        throw new NameTakenError(
          `a provider named "${owner}" already runs in namespace ${namespace} (${describeHolder(other)}). Stop it, or pass another --name.`,
        );
      }
    }
    const ledger = ledgerIn(state, ref);
    resourceVersion = state?.metadata.resourceVersion ?? noVersion;
    const { holder: _holder, ...data } = state?.data ?? {};
    await write(data as StringMap, {}).catch((error: unknown) => {
      // Without the right to write, it can still answer reads, and says in its log why it cannot scale.
      if (!hasStatus(error, 403)) throw error;
    });
    return ledger;
  }

  return {
    acquire: () => retrying(acquire, { shouldRetry: isWorthRetrying }),
    save: (ledger, status) => writeAsHolder({ ledger, status: JSON.stringify(status) }),
    async look() {
      const state = await getConfigMap(client, ref, {
        accept: metadataOnly,
        timeoutMs: 1000,
        isImpatient: true,
      });
      // A deleted one is written again with the next request, not at once: `cleanup` may have removed it.
      return {
        wasTouched: state !== undefined && state.metadata.resourceVersion !== resourceVersion,
        annotations: state?.metadata.annotations ?? {},
      };
    },
    renew: () => writeAsHolder(written),
    release: () => writeAsHolder(written, true),
  };
}
