import type { PodShape } from "../../record/events.js";
import { budgetsOver } from "../history/budgets.js";
import type { History } from "../history/history.js";
import { isBeingRemoved } from "../history/removals.js";
import { entryOf } from "../history/tallies.js";
import { candidateTaint, tenantsOf } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { liveNodes } from "./growth.js";
import { createRoomFinder, hasRoom } from "./room.js";
import type { RoomFinder } from "./room.js";

/** By node, the pods that would move there. */
type Guests = Map<NodeLife, PodShape[]>;

export interface Packing {
  guests: Guests;
  /** The pods that found no node. */
  left: PodLife[];
}

/** The autoscaler tries nodes one after another, and each that it finds unneeded leaves less room and budget for the next. */
export interface Planner {
  findRoom: RoomFinder;
  /** The nodes that the autoscaler calls unneeded. */
  unneeded: Set<NodeLife>;
  /** Moves the node's pods, largest first, each to the first open node that has room. */
  pack(node: NodeLife, isOpen?: (other: NodeLife) => boolean): Packing;
  /** Does the same once the unneeded nodes have gone. */
  packAfterUnneeded(node: NodeLife): Packing;
  /** Returns the pods of unneeded nodes that the budget covers. */
  claimantsOf(budget: string): PodLife[];
}

function isUnneeded({ statements, metrics, now, run, tuning }: History, node: NodeLife): boolean {
  const word = statements.notes.get(`node/${node.name}`)?.get("autoscaler");
  // The autoscaler says so in every loop, and the run keeps that line once in 30 s.
  const freshSeconds = 60 * run.speed + 2 * tuning.flags.seconds("scan-interval");
  return word
    ? word.reason === "unneeded" && metrics.ageOf(word.at, now) < freshSeconds
    : node.taints.includes(candidateTaint);
}

/** Works each thing out once, for the cluster as it is now. */
export function createPlanner(history: History): Planner {
  const findRoom = createRoomFinder(history);
  const unneeded = new Set(liveNodes(history).filter((node) => isUnneeded(history, node)));
  const going = [...unneeded].filter((node) => !isBeingRemoved(node));
  const stays = (node: NodeLife): boolean => !unneeded.has(node);

  function pack(
    node: NodeLife,
    isOpen: (other: NodeLife) => boolean = () => true,
    earlier?: Guests,
  ): Packing {
    const guests: Guests = new Map();
    const largestFirst = tenantsOf(node).sort(
      (a, b) => (b.shape.requests.cpu ?? 0) - (a.shape.requests.cpu ?? 0),
    );
    const left = largestFirst.filter((pod) => {
      const joined = (other: NodeLife): PodShape[] => [
        ...(guests.get(other) ?? earlier?.get(other) ?? []),
        pod.shape,
      ];
      const home = findRoom(pod, node).find((other) => isOpen(other) && hasRoom(other, joined(other)));
      if (home) guests.set(home, joined(home));
      return !home;
    });
    return { guests, left };
  }

  function moveUnneeded(): Guests {
    const all: Guests = new Map();
    for (const node of going)
      for (const [home, shapes] of pack(node, stays, all).guests) all.set(home, shapes);
    return all;
  }

  function listClaimants(): Map<string, PodLife[]> {
    const byBudget = new Map<string, PodLife[]>();
    for (const pod of going.flatMap(tenantsOf))
      for (const { id } of budgetsOver(history, pod)) entryOf(byBudget, id, () => []).push(pod);
    return byBudget;
  }

  let moved: Guests | undefined;
  let claimants: Map<string, PodLife[]> | undefined;
  return {
    findRoom,
    unneeded,
    pack,
    packAfterUnneeded: (node) => pack(node, stays, (moved ??= moveUnneeded())),
    claimantsOf: (budget) => (claimants ??= listClaimants()).get(budget) ?? [],
  };
}
