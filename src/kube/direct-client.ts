import type { ClusterAccess } from "./client.js";
import { loadConnection } from "./kubeconfig.js";
import { createTransport } from "./transport.js";
import type { DirectClient } from "./transport.js";

export type { DirectClient };

export function createKubeClient(access: ClusterAccess): DirectClient {
  const connection = loadConnection(access);
  return createTransport(connection, { reload: async (context) => loadConnection({ ...access, context }) });
}
