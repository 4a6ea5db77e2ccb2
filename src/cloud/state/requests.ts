import { randomUUID } from "node:crypto";
import { z } from "zod";
import { waitFor } from "../../base/wait-for.js";
import { mergePatch } from "../../kube/client.js";
import type { KubeClient } from "../../kube/client.js";
import { configMapPath } from "../../kube/config-maps.js";
import type { ObjectRef } from "../../kube/config-maps.js";
import { retrying } from "../../kube/retry.js";
import { readStatus } from "./store.js";
import type { ProviderStatus } from "./store.js";

export const requestKey = "kwok-grpc-provider/request";

const requestSchema = z.object({
  id: z.string(),
  /** Cancel the launches without a Node whose serial is above their group's here. */
  cancelAfter: z.record(z.string(), z.number()).optional(),
  /** Have the autoscaler drop its copy of these groups' nodes, once they have none. */
  forget: z.array(z.string()).optional(),
});

/** What a run asks of a provider, in an annotation of its state ConfigMap, since it may have no way to call it. */
export type ProviderRequest = z.output<typeof requestSchema>;

export function parseRequest(text: string | undefined): ProviderRequest | undefined {
  try {
    return requestSchema.parse(JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
}

export async function waitForStatus(
  client: KubeClient,
  ref: ObjectRef,
  holds: (status: ProviderStatus) => boolean,
  problem: (status: ProviderStatus | undefined) => string,
  timeoutMs = 30_000,
): Promise<void> {
  let status: ProviderStatus | undefined;
  await waitFor(async () => (status = await retrying(() => readStatus(client, ref))) && holds(status), {
    timeoutMs,
    onTimeout: () => problem(status),
  });
}

export function waitForDigest(client: KubeClient, ref: ObjectRef, digest: string): Promise<void> {
  return waitForStatus(
    client,
    ref,
    ({ configDigest }) => configDigest === digest,
    (status) =>
      `the provider did not take up the new configuration in 30 s: ${status?.configError ?? "is it running, and reading its ConfigMaps and not -f files?"}`,
  );
}

/** Resolves once the provider has taken the request. Without its state there is no provider to ask. */
export async function askProvider(
  client: KubeClient,
  ref: ObjectRef,
  request: Omit<ProviderRequest, "id">,
): Promise<void> {
  if (!(await retrying(() => readStatus(client, ref)))) return;
  const id = randomUUID();
  const body = { metadata: { annotations: { [requestKey]: JSON.stringify({ id, ...request }) } } };
  await retrying(() => client.text("PATCH", configMapPath(ref), { body, contentType: mergePatch }));
  await waitForStatus(
    client,
    ref,
    ({ lastRequest }) => lastRequest === id,
    () => "the provider did not answer in 30 s; is it running?",
  );
}
