import { waitFor } from "../../../base/wait-for.js";
import type { Program } from "../../../cloud/provider/installation.js";
import { readStatus } from "../../../cloud/state/store.js";
import { orMissing } from "../../../kube/api-error.js";
import type { KubeClient } from "../../../kube/client.js";
import type { ObjectRef } from "../../../kube/config-maps.js";
import { retrying } from "../../../kube/retry.js";
import { podsOf, podsPath } from "../observe/setting.js";

/** Deletes the autoscaler's pods, and waits until a new one has its Lease and calls the provider, whose state is in `state`. */
export async function restartPods(
  client: KubeClient,
  autoscaler: Program,
  state: ObjectRef,
  signal: AbortSignal,
): Promise<void> {
  const pods = (): ReturnType<typeof podsOf> => retrying(() => podsOf(client, autoscaler));
  const lastCall = async (): Promise<unknown> =>
    (await retrying(() => readStatus(client, state)))?.lastRefreshAt;
  const until = (look: () => Promise<boolean>, problem: string): Promise<boolean> =>
    waitFor(look, {
      timeoutMs: 300_000,
      everyMs: 500,
      signal,
      onTimeout: () =>
        `${problem} in 5 minutes; see \`kubectl describe -n ${autoscaler.namespace} deploy/${autoscaler.name}\` and its log`,
    });

  const old = (await pods()).map(({ metadata }) => metadata);
  for (const { name } of old) await orMissing(client.text("DELETE", `${podsPath(autoscaler)}/${name}`));
  await until(
    async () => (await pods()).every(({ metadata }) => !old.some(({ uid }) => uid === metadata.uid)),
    "the autoscaler's pod did not end",
  );
  const before = await lastCall();
  await until(async () => (await lastCall()) !== before, "no new autoscaler called the provider");
}
