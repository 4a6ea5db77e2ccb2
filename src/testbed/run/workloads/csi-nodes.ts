import { digestOf } from "../../../base/digest.js";
import { messageOf } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import {
  attachCsiNode,
  csiNodeVerbs,
  repairCsiNodes,
  reserveCsiNode,
  withoutCsiNode,
} from "../../../cloud/state/csi-nodes.js";
import type { CsiNodeMaker } from "../../../cloud/state/csi-nodes.js";
import { hasStatus } from "../../../kube/api-error.js";
import type { KubeClient } from "../../../kube/client.js";
import type { KubeObject } from "../../../kube/objects.js";
import { retrying } from "../../../kube/retry.js";
import { poolLabels } from "../../input/workload/pool-members.js";
import type { MemberOptions } from "../../input/workload/pool-members.js";
import type { PoolRef } from "../../input/workload/pool.js";

/** Gives CSINodes to the Nodes of a pool or a manifest, as their kubelets would. */
export interface CsiNodes {
  /** Has `write` create or update the Node, between the two writes of its CSINode. */
  around<Written extends KubeObject | undefined>(
    name: string,
    write: () => Promise<Written>,
  ): Promise<Written>;
  /** Takes all of the maker's Nodes. */
  repair(nodes: KubeObject[]): Promise<void>;
}

/** Without the right to write CSINodes, the Nodes come all the same, with one warning. */
export function csiNodesOf(client: KubeClient, maker: CsiNodeMaker, warn?: Progress): CsiNodes {
  let hasWarned = false;
  const ifAllowed = <Result>(request: () => Promise<Result>): Promise<Result | undefined> =>
    retrying(request).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
      if (!hasWarned)
        warn?.(
          `warning: ${messageOf(error)}; ${withoutCsiNode}. Grant ${csiNodeVerbs.join(", ")} on csinodes.storage.k8s.io.`,
        );
      hasWarned = true;
      return undefined;
    });
  return {
    async around(name, write) {
      const isReserved = await ifAllowed(() => reserveCsiNode(client, maker, name)).catch(
        (error: unknown) => {
          // The name is invalid, which the Node's own refusal says better.
          if (!hasStatus(error, 422)) throw error;
        },
      );
      const node = await write();
      const uid = node?.metadata.uid;
      if (isReserved && uid) await ifAllowed(() => attachCsiNode(client, maker, name, uid));
      return node;
    },
    async repair(nodes) {
      const uids = new Map(nodes.map(({ metadata: { name, uid = "" } }) => [name, uid]));
      await ifAllowed(() => repairCsiNodes(client, maker, uids));
    },
  };
}

export function poolAsMaker(pool: PoolRef, { labels, owner }: Partial<MemberOptions> = {}): CsiNodeMaker {
  return { id: `pool.${digestOf(pool.name)}`, labels: { ...labels, ...poolLabels(pool) }, owner };
}
