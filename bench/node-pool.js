import { keys } from "../dist/cloud/config/keys.js";
import { findAutoscaler } from "../dist/testbed/run/install/autoscaler.js";
import { mergePatch } from "../dist/kube/client.js";
import { inParallel } from "../dist/base/in-parallel.js";
import { createObjects } from "../dist/kube/objects.js";
import { applyPool } from "../dist/testbed/run/workloads/converge.js";
import { parsePool, poolApiVersion } from "../dist/testbed/input/workload/pool.js";
import { timeLoops } from "./autoscaler.js";
import { fullSizeNode, withRig } from "./rig.js";
import { row, skipped } from "./table.js";

const nodeCount = 2000;
const measure = "The loop over a NodePool of 2,000; the same nodes without a group";

export function nodePool() {
  const autoscaler = findAutoscaler();
  if (!autoscaler) return skipped(measure, "CLUSTER_AUTOSCALER is not set");
  return withRig({ withoutKwok: true }, async (rig) => {
    const spec = { nodeCount, nodeTemplate: fullSizeNode };
    const pool = { apiVersion: poolApiVersion, kind: "NodePool", metadata: { name: "fixed" }, spec };
    await applyPool(createObjects(rig.client), parsePool(pool, "bench", "default"), { partitions: ["a"] });
    const names = Array.from({ length: nodeCount }, (_, index) => `fixed-${index}`);

    async function time() {
      const before = await rig.metric("kwok_provider_grpc_calls_total");
      const { seconds, sum } = await timeLoops(rig, autoscaler);
      if (sum("cluster_autoscaler_nodes_count") !== nodeCount) throw new Error("the autoscaler missed nodes");
      const calls = (await rig.metric("kwok_provider_grpc_calls_total")) - before;
      const loops = sum('cluster_autoscaler_function_duration_seconds_count{function="main"}');
      return { seconds, calls: Math.floor(calls / loops / nodeCount) };
    }
    await time();
    const grouped = await time();
    const body = { metadata: { labels: { [keys.poolKind]: null } } };
    await inParallel(names, (name) =>
      rig.client.text("PATCH", `/api/v1/nodes/${name}`, { body, contentType: mergePatch }),
    );
    const ungrouped = await time();
    return [
      row(measure, "s", grouped.seconds, ungrouped.seconds),
      row("Its calls per node; the same", "", grouped.calls, ungrouped.calls),
    ];
  });
}
