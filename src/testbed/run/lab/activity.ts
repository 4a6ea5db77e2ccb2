import type { Progress } from "../../../base/progress.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { mirror } from "../../../kube/mirror.js";
import type { Metadata } from "../../../kube/model.js";
import { isReady } from "../../../kube/node.js";
import type { KubeNode } from "../../../kube/node.js";
import type { Pod } from "../../../kube/pod.js";

/** Says how many pods and nodes there are whenever that changes, at most once a second. */
export async function showActivity(
  client: DirectClient,
  progress: Progress,
  signal: AbortSignal,
): Promise<void> {
  async function count<Item extends { metadata: Metadata }>(
    path: string,
    test: (item: Item) => boolean,
  ): Promise<() => string> {
    const passes = await mirror<Item, boolean>(client, { path, signal, keep: test });
    return () => `${[...passes.values()].filter(Boolean).length} of ${passes.size}`;
  }
  const pods = await count<Pod>("/api/v1/pods", ({ spec }) => !spec.nodeName);
  const nodes = await count<KubeNode>("/api/v1/nodes", isReady);
  const status = (): string => `pods: ${pods()} pending; nodes: ${nodes()} Ready`;
  let shown = status();
  const timer = setInterval(() => {
    if (signal.aborted) clearInterval(timer);
    else if (status() !== shown) progress((shown = status()));
  }, 1000).unref();
}
