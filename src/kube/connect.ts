import { InputError, messageOf } from "../base/errors.js";
import type { Progress } from "../base/progress.js";
import type { ClusterAccess } from "./client.js";
import { createKubeClient } from "./direct-client.js";
import type { DirectClient } from "./direct-client.js";

/** Runs `use` with a cluster that has answered once. A caller that is going to write passes `announce`, which is told the cluster first. */
export async function withCluster<Result>(
  access: ClusterAccess & { namespace?: string },
  use: (client: DirectClient, namespace: string) => Promise<Result>,
  announce?: Progress,
): Promise<Result> {
  const client = createKubeClient({ kubeconfig: access.kubeconfig, context: access.context });
  try {
    await client.text("GET", "/version", { timeoutMs: 10_000 }).catch((cause: unknown) => {
      if (cause instanceof InputError) throw cause;
      throw new Error(
        `cannot use the cluster at ${client.server}: ${messageOf(cause)}. Check --kubeconfig and --context.`,
        { cause },
      );
    });
    announce?.(`cluster: ${client.server}${client.context ? ` (context "${client.context}")` : ""}`);
    return await use(client, access.namespace ?? client.namespace);
  } finally {
    client.close();
  }
}
