import type { KubeNode, Taint } from "../../kube/node.js";
import type { EquipmentObject } from "./equipment-manifests.js";

/** The writes that the fleet needs. Each can be repeated safely, and throws if it should be. */
export interface NodeWriter {
  /** The CSINode, if there is one, comes first. */
  create(node: KubeNode, csiNode?: EquipmentObject): Promise<{ version: string } | { rejected: string }>;
  /** Creates the node's slices and ties its CSINode to it, so that Kubernetes removes them all with it. */
  equip(name: string, uid: string, slices: EquipmentObject[], hasCsiNode: boolean): Promise<void>;
  /** Deletes the node only if it has this uid or, without one, if it is ours. */
  delete(name: string, uid: string | undefined): Promise<void>;
  patch(name: string, patch: object, subresource?: "status"): Promise<void>;
  /** Cordons it and evicts its pods. False if a budget kept any. */
  drain(name: string): Promise<boolean>;
  /** Changes the taints, and with them these annotations, without losing anyone else's change. */
  changeTaints(
    name: string,
    change: (taints: Taint[]) => Taint[],
    annotations?: Record<string, string | null>,
  ): Promise<void>;
}

/** The next thing to do for an instance, and the earliest time to do it. */
export interface Step {
  /** Tells a retry from new work. */
  kind: string;
  at: number;
  run(writer: NodeWriter): Promise<void> | void;
}
