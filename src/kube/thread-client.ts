import { Worker } from "node:worker_threads";
import { packageFile } from "../base/package-files.js";
import { jsonOf } from "./client.js";
import type { ClusterAccess, KubeClient, RequestOptions, Verb } from "./client.js";
import { loadConnection } from "./kubeconfig.js";
import type { KubeNode } from "./node.js";
import { openChannel } from "./thread-channel.js";
import type { ThreadCalls, ThreadEvents } from "./thread-channel.js";

export interface NodeListener {
  upsert(node: KubeNode): void;
  remove(node: KubeNode): void;
  listed: ThreadEvents["listed"];
  onRestart: ThreadEvents["watchRestarted"];
}

/** A client whose TLS, HTTP and watch parsing run on another thread, so that they never hold up a gRPC call. */
export interface ThreadClient extends KubeClient {
  /** Resolves after the first list, and reports changes until `close`. Call it once. */
  watchNodes(listener: NodeListener): Promise<void>;
  /** The same, for the names of those that change in a namespace. */
  watchConfigMaps(namespace: string, onChange: (name: string) => void): Promise<void>;
}

// V8 grows a heap in smaller steps under a smaller ceiling. The thread holds one page of nodes at most.
const resourceLimits = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 512 };

export function startThreadClient(
  access: ClusterAccess & { inLab?: boolean },
  onError: (code: string) => void,
): ThreadClient {
  const connection = loadConnection(access);
  const { server, context, namespace } = connection;
  const worker = new Worker(packageFile("dist/kube/thread.js"), { resourceLimits });
  let listener: NodeListener | undefined;
  let onConfigMap: ((name: string) => void) | undefined;
  // The channel would swallow a listener's exception; as an unhandled rejection it ends the process instead.
  const tell = async (action: (to: NodeListener) => void): Promise<void> => listener && action(listener);
  const thread = openChannel<ThreadCalls>(worker, {
    upsert: (node) => void tell((to) => to.upsert(JSON.parse(node) as KubeNode)),
    remove: (name, uid) => void tell((to) => to.remove({ metadata: { name, uid } })),
    listed: (names, version) => void tell((to) => to.listed(names, version)),
    watchRestarted: (reason, message) => void tell((to) => to.onRestart(reason, message)),
    configMapChanged: (name) => onConfigMap?.(name),
    requestFailed: onError,
    reload: () => loadConnection({ kubeconfig: access.kubeconfig, context }),
  });
  function close(): void {
    listener = undefined;
    thread.$close(new Error("the Kubernetes client is closed"));
    void worker.terminate();
  }
  const text: KubeClient["text"] = (verb, path, options = {}) =>
    thread.$call("text", verb, path, { ...options, body: jsonOf(options.body) });

  void thread.$callEvent("connect", connection, access.inLab ?? false);
  return {
    server,
    context,
    namespace,
    text,
    json: async <Result>(verb: Verb, path: string, options?: RequestOptions) =>
      JSON.parse(await text(verb, path, options)) as Result,
    watchNodes(next) {
      listener = next;
      return thread.watchNodes();
    },
    watchConfigMaps(place, onChange) {
      onConfigMap = onChange;
      return thread.watchConfigMaps(place);
    },
    close,
  };
}
