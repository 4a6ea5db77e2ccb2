import { clueConfigMaps } from "../../../autoscaler/clues.js";
import type { Fields } from "../../../base/yaml.js";
import { hasStatus } from "../../../kube/api-error.js";
import type { KubeClient, Query } from "../../../kube/client.js";
import { listPages } from "../../../kube/list.js";
import type { Inventory } from "./inventory.js";

/** Everything that is read. Secrets are not, and of ConfigMaps only the autoscaler's two. */
const lists: [kind: string, path: string, query?: Query][] = [
  ["Node", "/api/v1/nodes"],
  ["Pod", "/api/v1/pods"],
  ["Namespace", "/api/v1/namespaces"],
  ["PersistentVolume", "/api/v1/persistentvolumes"],
  ["Deployment", "/apis/apps/v1/deployments"],
  ["DaemonSet", "/apis/apps/v1/daemonsets"],
  ["PodDisruptionBudget", "/apis/policy/v1/poddisruptionbudgets"],
  ["PriorityClass", "/apis/scheduling.k8s.io/v1/priorityclasses"],
  ...clueConfigMaps.map((name): [string, string, Query] => [
    "ConfigMap",
    "/api/v1/configmaps",
    { fieldSelector: `metadata.name=${name}` },
  ]),
];

export async function readCluster(client: KubeClient, inventory: Inventory): Promise<void> {
  for (const [kind, path, query] of lists) {
    try {
      for await (const { items } of listPages<Fields>(client, path, query))
        for (const item of items) inventory.add({ ...item, kind }, "the cluster");
    } catch (error) {
      if (!hasStatus(error, 403) || kind === "Node" || kind === "Pod") throw error;
      inventory.note(`you may not list each ${kind}, so none is read`);
    }
  }
}
