import { setTimeout as sleep } from "node:timers/promises";
import { inParallel } from "../../../../base/in-parallel.js";
import { keys } from "../../../../cloud/config/keys.js";
import { listAll } from "../../../../kube/list.js";
import { mirror } from "../../../../kube/mirror.js";
import type { KubeNode } from "../../../../kube/node.js";
import { createObjects } from "../../../../kube/objects.js";
import type { Pod } from "../../../../kube/pod.js";
import { gpuResource as gpu } from "../../../input/workload/simple-pods.js";
import type { LabFacts } from "../clock.js";

/** Kubernetes takes 40 to 60 s to clear the pods of a node that is gone, and no flag changes that. */
export async function clearStrandedPods(
  { client, stopping: signal }: LabFacts,
  speed: number,
): Promise<void> {
  const objects = createObjects(client);
  async function clear(node: string): Promise<void> {
    await sleep(50_000 / speed, undefined, { ref: false });
    signal.throwIfAborted();
    const pods = await listAll<Pod>(client, "/api/v1/pods", { fieldSelector: `spec.nodeName=${node}` });
    await inParallel(pods, ({ metadata }) => objects.remove({ apiVersion: "v1", kind: "Pod", metadata }));
  }
  await mirror<KubeNode, true>(client, {
    path: "/api/v1/nodes",
    signal,
    keep: () => true,
    // If this fails, Kubernetes still gets round to it.
    onChange: (isThere, _, name) => isThere ?? clear(name).catch(() => {}),
  });
}

/**
 * The autoscaler skips a scale-up while even its oldest pending pod is under 2 s old, or 30 s for one that asks
 * for a GPU. At speed that is minutes, so the lab keeps one old pod pending that fits nowhere.
 */
export async function addPacePod(site: LabFacts, hasGpuPods: boolean): Promise<void> {
  const hasGpus =
    hasGpuPods && (await site.config()).groups.some(({ template }) => gpu in template.status.allocatable);
  const spec = {
    nodeSelector: { [keys.pacePod]: "true" },
    containers: [{ name: "main", image: "pause", resources: { limits: hasGpus ? { [gpu]: "1" } : {} } }],
  };
  const body = { metadata: { name: "lab-pace", labels: { [keys.pacePod]: "true" } }, spec };
  await site.client.text("POST", "/api/v1/namespaces/kube-system/pods", { body });
  if (!hasGpus) return;
  site.progress(
    "waiting 30 s, so that pods that ask for a GPU need not wait that long on the machine's clock",
  );
  await sleep(28_000, undefined, { signal: site.signal });
}
