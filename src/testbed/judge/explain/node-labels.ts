import type { StringMap } from "../../../kube/node.js";
import type { History } from "../history/history.js";
import type { NodeLife } from "../history/tally.js";

/** Returns the labels that the node has from its group, or undefined if it is not the provider's. */
export function labelsOf({ cluster }: History, node: NodeLife): StringMap | undefined {
  const group = cluster.groups.get(node.group ?? "");
  return (group?.offerings?.find(({ place }) => place === node.place) ?? group)?.labels;
}
