// The entry point of the thread behind thread-client.ts.
import { parentPort } from "node:worker_threads";
import { messageOf } from "../base/errors.js";
import type { Connection } from "./kubeconfig.js";
import type { KubeNode } from "./node.js";
import { openChannel } from "./thread-channel.js";
import type { ThreadEvents } from "./thread-channel.js";
import { createTransport } from "./transport.js";
import type { DirectClient } from "./transport.js";
import { listAndWatch } from "./watch.js";

/** Most of a Node is managed fields and images, which the fleet never reads. */
function essentials({ metadata, spec, status }: KubeNode): string {
  const { name, uid, deletionTimestamp, labels, annotations } = metadata;
  const conditions = status?.conditions?.filter(({ type }) => type === "Ready");
  return JSON.stringify({
    metadata: { name, uid, deletionTimestamp, labels, annotations },
    spec,
    status: { capacity: status?.capacity, allocatable: status?.allocatable, conditions },
  } satisfies KubeNode);
}

if (!parentPort) throw new Error("this module runs only as a worker thread");
let client: DirectClient;

const parent = openChannel<ThreadEvents>(parentPort, {
  connect(connection) {
    client = createTransport(connection, {
      reload: (): Promise<Connection> => parent.reload(),
      onError: (code) => void parent.$callEvent("requestFailed", code),
    });
  },
  text: (verb, path, options) => client.text(verb, path, options),
  watchNodes: (): Promise<void> =>
    listAndWatch<KubeNode>(client, {
      path: "/api/v1/nodes",
      // The watch ends with the thread.
      signal: new AbortController().signal,
      upsert: (node) => void parent.$callEvent("upsert", essentials(node)),
      remove: ({ metadata }) => void parent.$callEvent("remove", metadata.name, metadata.uid),
      listed: (names, version) => void parent.$callEvent("listed", names, version),
      onRestart: (reason, error) => void parent.$callEvent("watchRestarted", reason, messageOf(error)),
    }),
});
