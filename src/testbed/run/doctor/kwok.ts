import type { Config } from "../../../cloud/config/config.js";
import { keys } from "../../../cloud/config/keys.js";
import { flagOf } from "../../../cloud/provider/installation.js";
import type { Program } from "../../../cloud/provider/installation.js";
import type { KubeClient } from "../../../kube/client.js";
import { isHeld } from "../../../kube/lease.js";
import type { Lease } from "../../../kube/lease.js";
import { listAll } from "../../../kube/list.js";
import { isReady } from "../../../kube/node.js";
import type { KubeNode } from "../../../kube/node.js";
import { readLabMarker } from "../lab/marker.js";
import type { Finding } from "./finding.js";

function selectedPartitions(kwok: Program): string[] | undefined {
  const selector = flagOf(kwok, "--manage-nodes-with-label-selector") ?? "";
  const [, one, several] =
    /(?:^|,)\s*kwok-partition\s*(?:==?\s*([^,\s]*)|in\s*\(([^)]*)\))/.exec(selector) ?? [];
  return (one ?? several)?.split(",").map((partition) => partition.trim());
}

/**
 * kwokctl names its contexts kwok-NAME, and runs a kwok for all nodes that is no Deployment. Nothing in the
 * cluster shows that kwok before there is a node, so the name is trusted until a node waits for it in vain.
 */
function isKwokctlCluster({ context }: KubeClient, nodes: KubeNode[]): boolean {
  const isNeglected = (node: KubeNode): boolean =>
    !isReady(node) &&
    !node.metadata.annotations?.[keys.readyAt] &&
    Date.now() - Date.parse(node.metadata.creationTimestamp ?? "") > 10_000;
  return Boolean(context?.startsWith("kwok-")) && !nodes.some(isNeglected);
}

/** A partition is served if a ready controller selects it, a lab runs one for it, or one of its nodes has a live lease. */
export async function checkKwok(
  client: KubeClient,
  nodes: KubeNode[],
  config: Config,
  kwoks: Program[],
): Promise<Finding[]> {
  const { partitions } = config.settings;
  const ready = kwoks.filter((kwok) => kwok.isReady);
  const leases = await listAll<Lease>(
    client,
    "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases",
  );
  const alive = new Set(leases.filter(isHeld).map(({ metadata }) => metadata.name));
  const inLab = (await readLabMarker(client))?.kwokPartitions;
  const served = new Set([
    ...(inLab === undefined && isKwokctlCluster(client, nodes) ? partitions : []),
    ...ready.flatMap((kwok) => selectedPartitions(kwok) ?? partitions),
    ...(inLab ?? []),
    ...nodes
      .filter(({ metadata }) => alive.has(metadata.name))
      .map(({ metadata }) => metadata.labels?.[keys.partition]),
  ]);

  if (served.size === 0) {
    const idle = kwoks.map(({ namespace, name }) => `${namespace}/${name}`).join(", ");
    const install =
      inLab === undefined
        ? "Install kwok's chart with deploy/kwok-values.yaml, or set kwok.enabled in ours."
        : "Run `lab install` and restart the lab.";
    const problem = `No kwok controller is running${idle ? ` (not ready: ${idle})` : ""}, so fake nodes do not stay Ready and their pods never run.`;
    return [
      { check: "no-kwok", problem, fix: idle ? "See why with kubectl describe and kubectl logs." : install },
    ];
  }
  const findings = partitions
    .filter((partition) => !served.has(partition))
    .map((partition): Finding => ({
      check: "unserved-partition",
      problem: `No kwok controller serves partition "${partition}", so its nodes do not stay Ready.`,
      fix: `Run one with --manage-nodes-with-label-selector=${keys.partition}=${partition} (the chart's kwok.enabled does; a lab does when restarted), or remove the partition.`,
    }));
  if (
    config.groups.some(({ behaviour }) => behaviour.readyDelay) &&
    ready.some((kwok) => !flagOf(kwok, "--manage-nodes-with-label-selector")?.includes(keys.partition))
  ) {
    findings.push({
      check: "kwok-misses-late-nodes",
      problem:
        "A readyDelay is set, but a kwok controller that uses leases and selects by annotation alone never takes up a node that is handed to it late.",
      fix: `Give it --manage-nodes-with-label-selector=${keys.partition}, or use the chart's kwok.enabled in its place.`,
    });
  }
  return findings;
}
