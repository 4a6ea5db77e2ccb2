import { InputError, messageOf } from "../errors.js";
import { createKubeClient } from "../kube/direct-client.js";
import type { DirectClient } from "../kube/direct-client.js";
import type { ClusterFlags } from "./flags.js";
import { progress } from "./output.js";

export async function withCluster<Result>(
  flags: ClusterFlags,
  use: (client: DirectClient, namespace: string) => Promise<Result>,
): Promise<Result> {
  const client = createKubeClient(flags);
  try {
    await client.text("GET", "/version", { timeoutMs: 10_000 }).catch((cause: unknown) => {
      if (cause instanceof InputError) throw cause;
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

/** For a command that writes: it says where before it does. */
export function changeCluster<Result>(
  flags: ClusterFlags,
  use: (client: DirectClient, namespace: string) => Promise<Result>,
): Promise<Result> {
  return withCluster(flags, (client, namespace) => {
    progress(`cluster: ${client.server}${client.context ? ` (context "${client.context}")` : ""}`);
    return use(client, namespace);
  });
}
