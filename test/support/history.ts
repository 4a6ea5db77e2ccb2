import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { hpa, onCpu } from "./builders.js";
import { scratch } from "./cli.js";
import { controller, eksPool, node, pod, status, uuid, zone } from "./dumps.js";

export const t0 = Date.UTC(2026, 2, 2) / 1000;
export const dateAt = (minute) => new Date((t0 + minute * 60) * 1000).toISOString().replace(".000", "");

/** Each series is `[labels, values]`, with a value for each minute, or null for none. */
export const reply = (series, extra = {}) =>
  JSON.stringify({
    status: "success",
    ...extra,
    data: {
      resultType: "matrix",
      result: series.map(([metric, values]) => ({
        metric,
        values: values.flatMap((value, minute) =>
          value === null ? [] : [[t0 + minute * 60, String(value)]],
        ),
      })),
    },
  });

export const of = (deployment, namespace = "acme") => ({ namespace, deployment });
export const inPool = (pool, place?) => ({
  label_eks_amazonaws_com_nodegroup: pool,
  ...(place && { label_topology_kubernetes_io_zone: place }),
});

/** A directory of saved replies, from lists of series or from text, by query. */
export function saved(replies) {
  const directory = scratch()("replies");
  mkdirSync(directory);
  for (const [name, given] of Object.entries<any>(replies))
    if (given) writeFileSync(`${directory}/${name}.json`, typeof given === "string" ? given : reply(given));
  return directory;
}

/** Three nodes for shop, which has an HPA, and two for work. */
export const shop = (metrics = [onCpu(50)] as any[]) => [
  ...["a", "b", "b"].map((place, index) => node(`web-${index}`, { [eksPool]: "web", [zone]: place })),
  ...[0, 1].map((index) => node(`batch-${index}`, { [eksPool]: "batch", [zone]: "a" })),
  status([`eks-web-${uuid}`, 3, 1, 20], [`eks-batch-${uuid}`, 2, 0, 20]),
  controller("Deployment", "shop", 6),
  controller("Deployment", "work", 2),
  { ...hpa("shop", metrics), metadata: { name: "shop", namespace: "acme" } },
  ...[0, 0, 0, 1, 1, 2].map((place, index) => pod(`shop-${index}`, `web-${place}`, "ReplicaSet")),
  ...[0, 1].map((index) => pod(`work-${index}`, `batch-${index}`, "ReplicaSet")),
];

export const shopPast = {
  replicas: [
    [of("shop"), [4, 4, 8, 8]],
    [of("work"), [5, 5, 1, 1]],
  ],
  cpu: [[of("shop"), [2, 3, 4, 4]]],
  nodes: [
    [inPool("web", "a"), [1, 1, 1, 1]],
    [inPool("web", "b"), [1, 1, 2, 2]],
    [inPool("batch", "a"), [3, 3, 3, null]],
  ],
};

/** A server on loopback. Returns its URL. */
export async function listen(handle) {
  const server: any = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
