// The entry point of the thread behind thread-client.ts.
import { parentPort } from "node:worker_threads";
import { messageOf } from "../base/errors.js";
import { path } from "./client.js";
import type { ConfigMap } from "./config-maps.js";
import type { Connection } from "./kubeconfig.js";
import { mirror } from "./mirror.js";
import type { KubeNode } from "./node.js";
import { openChannel } from "./thread-channel.js";
import type { ThreadCalls, ThreadEvents } from "./thread-channel.js";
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
let isInLab = false;
// The watches end with the thread.
const { signal } = new AbortController();

let inFlight = 0;
// With this many requests out, the server has work for longer than the pause, and waking the other thread for each reply would take CPU from it.
const schedule = (send: () => void): unknown => (inFlight >= 16 ? setTimeout(send, 10) : setImmediate(send));

const calls: ThreadCalls = {
  connect(connection, inLab) {
    isInLab = inLab;
    const transport = createTransport(connection, {
      reload: (): Promise<Connection> => parent.reload(),
      onError: (code) => void parent.$callEvent("requestFailed", code),
    });
    client = { ...transport, keepsWatches: isInLab };
  },
  text(verb, target, options) {
    // A lab's clock skips no further than our next timer, so this one keeps it from skipping during a request.
    const pulse = isInLab ? setInterval(() => {}, 4) : undefined;
    inFlight++;
    return client.text(verb, target, options).finally(() => {
      inFlight--;
      clearInterval(pulse);
    });
  },
  async watchConfigMaps(namespace): Promise<void> {
    await mirror<ConfigMap, string | undefined>(client, {
      path: path`/api/v1/namespaces/${namespace}/configmaps`,
      signal,
      keep: ({ metadata }) => metadata.resourceVersion,
      onChange: (_now, _before, key) =>
        void parent.$callEvent("configMapChanged", key.slice(namespace.length + 1)),
    });
  },
  watchNodes: (): Promise<void> =>
    listAndWatch<KubeNode>(client, {
      path: "/api/v1/nodes",
      signal,
      upsert: (node) => void parent.$callEvent("upsert", essentials(node)),
      remove: ({ metadata }) => void parent.$callEvent("remove", metadata.name, metadata.uid),
      listed: (names, version) => void parent.$callEvent("listed", names, version),
      onRestart: (reason, error) => void parent.$callEvent("watchRestarted", reason, messageOf(error)),
    }),
};
const parent = openChannel<ThreadEvents>(parentPort, calls, schedule);
