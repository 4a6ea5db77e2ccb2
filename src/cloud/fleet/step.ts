import type { KubeNode, Taint } from "../../kube/node.js";
import type { CsiDriver } from "../config/equipment.js";
import type { ResourceSlice } from "./equipment-manifests.js";

/** The writes that the fleet needs. Each can be repeated safely, and throws if it should be. */
export interface NodeWriter {
  /** With `csiDrivers` the node gets a CSINode, which comes first. */
  create(node: KubeNode, csiDrivers?: CsiDriver[]): Promise<{ version: string } | { rejected: string }>;
  createSlices(slices: ResourceSlice[]): Promise<void>;
  /** Has it retry the pods that an attach limit kept out. It missed the node's CSINode, which came before the Node. */
  nudgeScheduler(name: string): Promise<void>;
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
