import { inParallel } from "../../base/in-parallel.js";
import type { Progress } from "../../base/progress.js";
import { waitFor } from "../../base/wait-for.js";
import { orMissing } from "../../kube/api-error.js";
import type { KubeClient } from "../../kube/client.js";
import { getConfigMap } from "../../kube/config-maps.js";
import type { ObjectRef } from "../../kube/config-maps.js";
import { loadApi } from "../../kube/library.js";
import { listAll } from "../../kube/list.js";
import type { KubeNode } from "../../kube/node.js";
import { retrying } from "../../kube/retry.js";
import { keys } from "../config/keys.js";
import { isOwnedBy } from "../fleet/ownership.js";
import { deleteUnattachedCsiNodes } from "./csi-nodes.js";
import { describeHolder, isGone, parseHolder } from "./holder.js";
import { createNodeWriter } from "./node-writer.js";
import { stateRef } from "./store.js";

export async function listOwnedNodes(client: KubeClient, owner: string): Promise<KubeNode[]> {
  const nodes = await listAll<KubeNode>(client, "/api/v1/nodes", { labelSelector: `${keys.owner}=${owner}` });
  return nodes.filter((node) => isOwnedBy(node, owner));
}

export async function deleteOwnedNodes(client: KubeClient, owner: string, nodes: KubeNode[]): Promise<void> {
  const writer = createNodeWriter(client, owner);
  await inParallel(nodes, ({ metadata }) => retrying(() => writer.delete(metadata.name, metadata.uid)));
}

/** Removes one owner's nodes and state, and names what it removed. */
export async function cleanUp(
  client: KubeClient,
  options: { namespace: string; owner: string; dryRun: boolean; isStopped: boolean; warn: Progress },
): Promise<string[]> {
  const ref = stateRef(options.namespace, options.owner);
  const nodes = await listOwnedNodes(client, options.owner);
  const state = await retrying(() => getConfigMap(client, ref));
  const holder = parseHolder(state?.data?.holder);
  if (holder && !options.isStopped && !(await isGone(state?.data?.holder)))
    options.warn(
      `provider "${options.owner}" has not been seen to stop (${describeHolder(holder)}). If it runs, it will write its state again and refill its groups' minimums; stop it first.`,
    );
  if (!state && nodes.length > 0)
    options.warn(
      `provider "${options.owner}" has no state in namespace ${options.namespace}. To remove that too, pass the --namespace that it ran with.`,
    );
  if (!options.dryRun) {
    await deleteOwnedNodes(client, options.owner, nodes);
    await deleteUnattachedCsiNodes(client, { [keys.unattached]: options.owner });
    const core = await loadApi(client, "CoreV1Api");
    if (state) await retrying(() => orMissing(core.deleteNamespacedConfigMap(ref)));
  }
  return [
    ...nodes.map(({ metadata }) => `node/${metadata.name}`),
    ...(state ? [`configmap/${ref.name}`] : []),
  ];
}

/** Scales a Deployment to zero and waits for its pods to go, so that a provider cannot replace what is deleted next. */
export async function stopDeployment(client: KubeClient, { namespace, name }: ObjectRef): Promise<void> {
  const [apps, core] = await Promise.all([loadApi(client, "AppsV1Api"), loadApi(client, "CoreV1Api")]);
  const body = [{ op: "add", path: "/spec/replicas", value: 0 }];
  const scale = await retrying(() =>
    orMissing(apps.patchNamespacedDeploymentScale({ namespace, name, body })),
  );
  if (!scale) return;
  const query = { namespace, labelSelector: scale.status?.selector };
  await waitFor(async () => (await retrying(() => core.listNamespacedPod(query))).items.length === 0, {
    timeoutMs: 120_000,
    everyMs: 500,
    onTimeout: () => `Deployment ${namespace}/${name} still has pods after 2 minutes; delete them and retry.`,
  });
}
