import { keys } from "../../../cloud/config/keys.js";
import { startupTaintPrefix } from "../../../cloud/config/template.js";
import type { Taint } from "../../../kube/node.js";
import type { GroupFacts, PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import { placeMisfits, sizeMisfits } from "./fit.js";
import type { Misfit } from "./fit.js";

export type NodeKind = Pick<GroupFacts, "labels" | "taints" | "allocatable" | "capacity">;

export const isForStartUp = ({ tuning: { flags } }: History, { key }: Taint): boolean =>
  ["startup-taint", "ignore-taint", "status-taint"].some((flag) => flags.all(flag).includes(key)) ||
  startupTaintPrefix.test(key);

/** Returns the DaemonSets that get a pod on a node of this kind. */
export const daemonSetsOn = (history: History, kind: NodeKind): [id: string, shape: PodShape][] =>
  [...history.cluster.daemonSets].filter(
    ([, daemon]) =>
      placeMisfits(daemon, kind, history.run.partitions, (taint) => isForStartUp(history, taint)).length ===
      0,
  );

/** Returns what keeps a pod off a new node of this kind, once its start-up taints have lifted and its DaemonSets run. */
export function misfitsOnNew(history: History, shape: PodShape, kind: NodeKind): Misfit[] {
  return [
    ...placeMisfits(
      shape,
      kind,
      history.run.partitions,
      (taint) => taint.key === keys.providerTaint || isForStartUp(history, taint),
    ),
    ...sizeMisfits(shape, kind.allocatable, daemonSetsOn(history, kind)),
  ];
}

/** Returns what keeps a pod off each of the group's offerings. */
export const misfitsByOffering = (history: History, shape: PodShape, group: GroupFacts): Misfit[][] =>
  (group.offerings ?? [group]).map((offering) => misfitsOnNew(history, shape, { ...group, ...offering }));

export const fitsNodes = (history: History, shape: PodShape, group: GroupFacts): boolean =>
  misfitsByOffering(history, shape, group).some((misfits) => misfits.length === 0);
