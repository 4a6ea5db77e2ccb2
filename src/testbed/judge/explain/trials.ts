import { sumOf } from "../../../base/sum.js";
import type { EventOf, GroupFacts } from "../../record/events.js";
import type { History } from "../history/history.js";
import type { PodLife } from "../history/tally.js";
import { passedOverReason } from "./advertised.js";
import type { Reason } from "./explanation.js";
import type { Misfit } from "./fit.js";
import { lateModelReason } from "./late-resources.js";
import { misfitsByOffering } from "./new-node.js";
import type { Pin } from "./pins.js";

export type PinnedMisfit = Misfit & { pin?: Pin; fix?: string };

/** How a new node of one group would do for a pod. */
export interface Trial {
  group: GroupFacts;
  /** What keeps the pod off each of the group's offerings. */
  offerings: PinnedMisfit[][];
  /** The reasons of the offering that comes nearest to fitting. */
  misfits: PinnedMisfit[];
  turnDown: EventOf<"turned-down"> | undefined;
  /** Why the autoscaler takes the group's nodes to be other than they are. */
  mistake: Reason | undefined;
}

const distanceOf = (misfits: Misfit[]): number => sumOf(misfits, ({ distance }) => distance);

/** The nearest group first. */
export function trialsOf(history: History, { id, shape }: PodLife, pins: Pin[] = []): Trial[] {
  const { cluster, statements } = history;
  const trials = [...cluster.groups.values()].map((group): Trial => {
    const offerings = misfitsByOffering(history, shape, group).map((misfits, index): PinnedMisfit[] => {
      const { labels } = group.offerings?.[index] ?? group;
      return [
        ...misfits,
        ...pins.flatMap((pin) => {
          const misfit = pin.misfitOn(labels);
          return misfit ? { ...misfit, distance: 1, pin } : [];
        }),
      ];
    });
    const [misfits = []] = offerings.toSorted((a, b) => distanceOf(a) - distanceOf(b));
    const said = statements.turnDowns.get(shape)?.get(group.id);
    const tried = cluster.pods.get(said?.pod ?? "");
    // What it said of a like pod holds for as long as that one waits.
    const holds = said?.pod === id || (tried?.node === undefined && tried?.endedAt === undefined);
    // The autoscaler does not try a group in backoff, and the pods may have been spread otherwise when it last did.
    const isStale = statements.status?.groups[group.id]?.backoff && said?.message.includes("topology spread");
    const turnDown = holds && !isStale ? said : undefined;
    const mistake =
      misfits.length > 0
        ? undefined
        : (passedOverReason(history, shape, group) ?? (turnDown && lateModelReason(history, shape, group)));
    return { group, offerings, misfits, turnDown, mistake };
  });
  return trials.sort((a, b) => distanceOf(a.misfits) - distanceOf(b.misfits));
}

/** By its requests, selectors and tolerations. */
export const groupsFitting = (history: History, pod: PodLife): string[] =>
  trialsOf(history, pod).flatMap(({ group, misfits }) => (misfits.length === 0 ? group.id : []));
