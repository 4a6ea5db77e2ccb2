import { sumOf } from "../../../base/sum.js";
import { hoursPerMonth } from "../../../base/wording.js";
import type { PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import { entryOf } from "../history/tallies.js";
import { tenantsOf } from "../history/tally.js";
import type { NodeLife } from "../history/tally.js";
import { sizeOf } from "./growth.js";
import { createRoomFinder, hasRoom } from "./room.js";
import { hasUnknownVolume, tiedVolumesOf } from "./volumes.js";

export const monthlyPriceOf = (nodes: NodeLife[]): number =>
  sumOf(nodes, ({ pricePerHour }) => pricePerHour * hoursPerMonth);

/**
 * Returns those of the stuck nodes that could go together, if nothing held them. Their pods need room on the nodes that
 * stay, and each group keeps its minimum. The dearest are tried first.
 */
export function freeableAmong(history: History, stuck: NodeLife[]): Set<NodeLife> {
  const findRoom = createRoomFinder(history);
  const freed = new Set<NodeLife>();
  const sizes = new Map<string, number>();
  const guests = new Map<NodeLife, PodShape[]>();
  // Room only shrinks, so each list drops the nodes at its end that are gone or full.
  const homes = new Map<string, NodeLife[]>();

  function drain(node: NodeLife): Map<NodeLife, PodShape[]> | undefined {
    const moved = new Map<NodeLife, PodShape[]>();
    const pods = tenantsOf(node).sort((a, b) => (b.shape.requests.cpu ?? 0) - (a.shape.requests.cpu ?? 0));
    for (const pod of pods) {
      // Such a volume may be on this node's own disk.
      if (hasUnknownVolume(history, pod)) return undefined;
      const places = tiedVolumesOf(history, pod).map((volume) => volume.terms);
      const { requests, nodeSelector, terms, tolerations } = pod.shape;
      const open = entryOf(homes, JSON.stringify([requests, nodeSelector, terms, tolerations, places]), () =>
        findRoom(pod, node).fitting(),
      );
      const joined = (home: NodeLife, others = moved.get(home) ?? guests.get(home) ?? []): PodShape[] => [
        ...others,
        pod.shape,
      ];
      const isClosed = (home: NodeLife): boolean =>
        freed.has(home) || !hasRoom(home, joined(home, guests.get(home) ?? []));
      for (let last = open.at(-1); last && isClosed(last); last = open.at(-1)) open.pop();
      const home = open.findLast((each) => each !== node && !freed.has(each) && hasRoom(each, joined(each)));
      if (!home) return undefined;
      moved.set(home, joined(home));
    }
    return moved;
  }

  for (const node of stuck.toSorted((a, b) => b.pricePerHour - a.pricePerHour)) {
    const { group = "" } = node;
    const size = sizes.get(group) ?? sizeOf(history, group);
    const moved = size > (history.cluster.groups.get(group)?.min ?? 0) && !guests.has(node) && drain(node);
    if (!moved) continue;
    for (const [home, shapes] of moved) guests.set(home, shapes);
    sizes.set(group, size - 1);
    freed.add(node);
  }
  return freed;
}
