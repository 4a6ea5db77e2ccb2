import { inParallel } from "../base/in-parallel.js";
import { hasStatus, orMissing } from "./api-error.js";
import { mergePatch, metadataOnly, path } from "./client.js";
import type { KubeClient } from "./client.js";
import type { Page } from "./list.js";
import { controllerOf } from "./pod.js";
import type { Pod } from "./pod.js";

/** As in `kubectl drain`, which termination handlers build on. */
export const evictionRetryMs = 5000;

const isToEvict = (pod: Pod): boolean =>
  !pod.metadata.deletionTimestamp &&
  !/^(Succeeded|Failed)$/.test(pod.status?.phase ?? "") &&
  !/^(DaemonSet|Node)$/.test(controllerOf(pod)?.kind ?? "");

/** Cordons a node, and asks once for the eviction of each of its pods. False if a budget kept any. */
export async function drainOnce(client: KubeClient, node: string): Promise<boolean> {
  const cordon = { body: { spec: { unschedulable: true } }, contentType: mergePatch, accept: metadataOnly };
  if ((await orMissing(client.text("PATCH", path`/api/v1/nodes/${node}`, cordon))) === undefined) return true;
  // From the server's cache, which has them by node. A paged list may read every pod.
  const query = { fieldSelector: `spec.nodeName=${node}`, resourceVersion: "0" };
  const { items: pods } = await client.json<Page<Pod>>("GET", "/api/v1/pods", { query });
  let isDone = true;
  await inParallel(pods.filter(isToEvict), async ({ metadata: { name, namespace = "", uid } }) => {
    // A StatefulSet's next pod has the same name.
    const deleteOptions = { preconditions: { uid } };
    const body = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name }, deleteOptions };
    try {
      await client.text("POST", path`/api/v1/namespaces/${namespace}/pods/${name}/eviction`, { body });
    } catch (error) {
      // 500 is the answer for a pod under two budgets.
      if (hasStatus(error, 409, 429, 500)) isDone = false;
      else if (!hasStatus(error, 404)) throw error;
    }
  });
  return isDone;
}
