import { isReady } from "../../kube/node.js";
import type { KubeNode } from "../../kube/node.js";
import { keys } from "../config/keys.js";
import { startupTaintPrefix } from "../config/template.js";

/** What the autoscaler is shown of a NodePool. Its minimum, maximum and target are all `size`. */
export interface PoolGroup {
  readonly id: string;
  readonly size: number;
  /** One of its nodes. */
  readonly sample: KubeNode;
}

/** In a group, a node that is still starting would count as one to come, and hold back a scale-up. */
function hasStarted(node: KubeNode, gpuLabel: string): boolean {
  const lacksItsGpu =
    Object.hasOwn(node.metadata.labels ?? {}, gpuLabel) &&
    !Object.entries(node.status?.allocatable ?? {}).some(
      ([name, amount]) => name.endsWith("/gpu") && amount !== "0",
    );
  return isReady(node) && !lacksItsGpu && !node.spec?.taints?.some(({ key }) => startupTaintPrefix.test(key));
}

/**
 * NodePools' nodes, as groups that can neither grow nor shrink. In each loop the autoscaler asks about a node
 * without a group about twice as often as about one of these.
 */
export class NodePools {
  private readonly groupIds = new Map<string, string>();
  private readonly latest = new Map<string, PoolGroup>();
  private shown: Map<string, PoolGroup> | undefined;

  /** They stand still for a whole loop. A target above a minimum that was read earlier would let nodes be removed. */
  get groups(): ReadonlyMap<string, PoolGroup> {
    return (this.shown ??= new Map(this.latest));
  }

  onRefresh(): void {
    this.shown = undefined;
  }

  groupOfNode(name: string): PoolGroup | undefined {
    return this.groups.get(this.groupIds.get(name) ?? "");
  }

  upsert(node: KubeNode, gpuLabel: string): void {
    const { name, labels } = node.metadata;
    this.remove(name);
    if (labels?.[keys.poolKind] !== "NodePool" || node.spec?.providerID || !hasStarted(node, gpuLabel))
      return;
    const id = `NodePool/${labels[keys.pool]}`;
    this.groupIds.set(name, id);
    this.latest.set(id, { id, size: (this.latest.get(id)?.size ?? 0) + 1, sample: node });
  }

  remove(name: string): void {
    const group = this.latest.get(this.groupIds.get(name) ?? "");
    if (!group) return;
    this.groupIds.delete(name);
    if (group.size > 1) this.latest.set(group.id, { ...group, size: group.size - 1 });
    else this.latest.delete(group.id);
  }

  keepOnly(names: Set<string>): void {
    for (const name of this.groupIds.keys()) if (!names.has(name)) this.remove(name);
  }
}
