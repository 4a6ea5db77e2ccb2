import { messageOf } from "../errors.js";
import { createKubeClient } from "../kube/direct-client.js";
import type { DirectClient } from "../kube/direct-client.js";
import type { ClusterFlags } from "./flags.js";

export async function withCluster<Result>(
  flags: ClusterFlags,
  use: (client: DirectClient, namespace: string) => Promise<Result>,
): Promise<Result> {
  const client = createKubeClient(flags);
  try {
    await client.text("GET", "/version", { timeoutMs: 10_000 }).catch((cause: unknown) => {
      throw new Error(
        `cannot use the cluster at ${client.server}: ${messageOf(cause)}. Check --kubeconfig and --context.`,
        { cause },
      );
    });
    return await use(client, flags.namespace ?? client.namespace);
  } finally {
    client.close();
  }
}
