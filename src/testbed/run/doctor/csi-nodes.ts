import type { Flags } from "../../../autoscaler/flags.js";
import { someOf } from "../../../base/wording.js";
import type { Config } from "../../../cloud/config/config.js";
import { makesCsiNodes } from "../../../cloud/config/equipment.js";
import { isOwnedBy } from "../../../cloud/fleet/ownership.js";
import { csiNodesPath, withoutCsiNode } from "../../../cloud/state/csi-nodes.js";
import type { KubeClient } from "../../../kube/client.js";
import { listAll } from "../../../kube/list.js";
import type { Metadata } from "../../../kube/model.js";
import type { KubeNode } from "../../../kube/node.js";
import type { Finding } from "./finding.js";

interface Autoscaler {
  version: string | undefined;
  flags: Flags;
}

/** An autoscaler of an unknown release may need them. */
function mayNeedCsiNodes({ version, flags }: Autoscaler): boolean {
  const flag = "enable-csi-node-aware-scheduling";
  return flags.isOn(flag) || (version === undefined && !flags.names.includes(flag));
}

async function nodesWithoutCsiNode(client: KubeClient): Promise<KubeNode[]> {
  const listNames = async (): Promise<string[]> =>
    (await listAll<{ metadata: Metadata }>(client, csiNodesPath)).map(({ metadata }) => metadata.name);
  // A node that comes or goes meanwhile has its CSINode in one of the two lists.
  const before = await listNames();
  const nodes = await listAll<KubeNode>(client, "/api/v1/nodes");
  const served = new Set([...before, ...(await listNames())]);
  return nodes.filter(({ metadata }) => !served.has(metadata.name));
}

/** Names the nodes, whoever's they are, that stop an autoscaler with CSI-aware scheduling. */
export async function checkCsiNodes(
  client: KubeClient,
  owner: string,
  { groups }: Config,
  autoscaler: Autoscaler,
): Promise<Finding[]> {
  // With CSINodes turned off, the finding is the setting, which `checkGroups` names.
  if (!makesCsiNodes(groups) || !mayNeedCsiNodes(autoscaler)) return [];
  const lacking = await nodesWithoutCsiNode(client);
  return [
    {
      whose: "the provider's nodes",
      nodes: lacking.filter((node) => isOwnedBy(node, owner)),
      fix: "The provider makes them once it has the right, and at each start; read its log.",
    },
    {
      whose: "nodes that are not the provider's",
      nodes: lacking.filter((node) => !isOwnedBy(node, owner)),
      fix: "Remove those nodes, pass --csi-nodes-for-all to `serve`, or give the autoscaler --enable-csi-node-aware-scheduling=false.",
    },
  ]
    .filter(({ nodes }) => nodes.length > 0)
    .map(({ whose, nodes, fix }) => ({
      check: "missing-csi-node",
      problem: `There is no CSINode for ${whose}: ${someOf(nodes.map(({ metadata }) => metadata.name))}; ${withoutCsiNode}.`,
      fix,
    }));
}
