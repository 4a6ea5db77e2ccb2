import { placeMisfits } from "../../judge/explain/fit.js";
import type { History } from "../../judge/history/history.js";
import { entryOf } from "../../judge/history/tallies.js";
import type { PodShape } from "../../record/events.js";
import { shareOf } from "./packing.js";
import type { Amounts, Sample } from "./samples.js";

/** One kind of node that a group has, or would make. */
export interface NodeKind {
  group: string;
  pricePerHour: number;
  room: Amounts;
}

/** Returns a function that gives the kinds of node which a pod fits, by labels, taints and size. */
export function createHomeFinder(
  { cluster, run }: History,
  samples: Sample[],
): (shape: PodShape) => NodeKind[] {
  const groups = [...cluster.groups.values()];
  const seen = new Map<string, NodeKind>();
  for (const { group, pricePerHour, room } of samples.flatMap(({ nodes }) => nodes))
    seen.set(JSON.stringify([group, pricePerHour, room]), { group, pricePerHour, room });
  const kinds = [...seen.values()];
  for (const { id: group, pricePerHour, allocatable: room, max } of groups)
    if (max > 0 && !kinds.some((kind) => kind.group === group)) kinds.push({ group, pricePerHour, room });
  const homes = new Map<PodShape, NodeKind[]>();
  return (shape) =>
    entryOf(homes, shape, () => {
      const fitting = groups.filter((group) =>
        (group.offerings ?? [group]).some(
          ({ labels }) => placeMisfits(shape, { ...group, labels }, run.partitions, () => false).length === 0,
        ),
      );
      return kinds.filter(
        ({ group, room }) =>
          fitting.some(({ id }) => id === group) && shareOf(shape.requests, room) <= 1 + 1e-9,
      );
    });
}
