import { readFileSync } from "node:fs";
import { inParallel } from "../dist/base/in-parallel.js";
import { listAndWatch } from "../dist/kube/watch.js";
import { findAutoscaler } from "../dist/testbed/run/install/autoscaler.js";
import { logFile } from "../dist/testbed/run/lab/processes.js";
import { startAutoscaler } from "./autoscaler.js";
import { until, withRig } from "./rig.js";
import { median, row, seconds, skipped } from "./table.js";

const size = 1000;
const measure =
  "1,000 pending one-per-node pods until all are bound; built-in `kwok` provider, held to 5 nodes a second";
const resources = { cpu: "4", memory: "16Gi", pods: "110" };

// Ready, as in the built-in provider's own samples; from any other template it would not scale up.
const template = {
  apiVersion: "v1",
  kind: "Node",
  metadata: {
    name: "bench",
    labels: { pool: "bench", "kwok-partition": "a" },
    annotations: { "cluster-autoscaler.kwok.nodegroup/max-count": `${size}` },
  },
  status: {
    capacity: resources,
    allocatable: resources,
    phase: "Running",
    conditions: [{ type: "Ready", status: "True" }],
  },
};

function timeUntilBound(autoscaler, provider) {
  return withRig({ whole: true, template }, async (rig) => {
    const { client, processes, directory } = rig;
    if (provider === "kwok") await processes.stop("provider");
    const spec = {
      tolerations: [{ operator: "Exists" }],
      containers: [{ name: "main", image: "pause", resources: { requests: { cpu: "3" } } }],
    };
    const [waiting, bound, watching] = [new Set(), new Set(), new AbortController()];
    const upsert = (pod) =>
      pod.spec.nodeName
        ? bound.add(pod.metadata.name)
        : pod.status.conditions && waiting.add(pod.metadata.name);
    await listAndWatch(client, {
      path: "/api/v1/pods",
      signal: watching.signal,
      upsert,
      remove() {},
      listed() {},
    });
    // In a cluster with no node at all, the scheduler retries on a timer and not when a node arrives.
    await client.text("POST", "/api/v1/nodes", {
      body: {
        metadata: { name: "control-plane" },
        spec: { unschedulable: true },
        status: { conditions: template.status.conditions },
      },
    });
    const names = Array.from({ length: size }, (_, index) => `pod-${index}`);
    await inParallel(names, (name) =>
      client.text("POST", "/api/v1/namespaces/default/pods", { body: { metadata: { name }, spec } }),
    );
    await until(() => waiting.size === size);

    const elapsed = await seconds(async () => {
      startAutoscaler(rig, autoscaler, ["--scan-interval=2s", `--cloud-provider=${provider}`]);
      await until(() => bound.size === size || processes.deaths.length > 0);
    });
    watching.abort();
    if (processes.deaths.length > 0) throw new Error(processes.deaths[0].report);
    return {
      elapsed,
      version: /Cluster Autoscaler (\S+)/.exec(readFileSync(logFile(directory, "autoscaler"), "utf8"))?.[1],
    };
  });
}

export async function againstBuiltIn() {
  const autoscaler = findAutoscaler();
  if (!autoscaler) return skipped(measure, "CLUSTER_AUTOSCALER is not set");
  // Ours is bound by CPU and varies; the built-in provider is bound by its rate limit and does not.
  const runs = [];
  for (let run = 0; run < 3; run++) runs.push((await timeUntilBound(autoscaler, "externalgrpc")).elapsed);
  const ours = median(runs);
  const { elapsed, version } = await timeUntilBound(autoscaler, "kwok");
  return [row(`${measure} (${version})`, "s", ours, elapsed, { atLeast: 12, ratio: elapsed / ours })];
}
