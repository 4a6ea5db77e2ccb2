import { allOf, formatTime, plural } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import { candidateTaint, tenantsOf } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import type { Planner } from "./planner.js";
import type { RoomFinder } from "./room.js";
import { nameResources, shortOn } from "./shortage.js";
import { uncheckedRules } from "./unchecked-rules.js";
import { describeVolume, isOnOneNode, tiedVolumesOf } from "./volumes.js";

function noRoomReason(history: History, pod: PodLife, node: NodeLife, findRoom: RoomFinder): Reason {
  const anywhere = findRoom({ ...pod, claims: undefined }, node);
  const volumes = tiedVolumesOf(history, pod);
  if (!anywhere.exists) {
    const shortage = anywhere.shortage() ?? "there is no other Ready node whose labels and taints suit it";
    return passing("no-place-to-move", `no other node that ${pod.id} may use has room for it: ${shortage}`);
  }
  const start = `${pod.id} cannot move, as ${allOf(volumes.map(describeVolume))}`;
  const shortage = findRoom(pod, node).shortage();
  return volumes.some(isOnOneNode)
    ? lasting("volume", start, "Move its data to a volume that other nodes can attach.")
    : lasting(
        "volume",
        `${start}, where ${shortage ? `no other node has room for it: ${shortage}` : "it has no other node to go to"}`,
        "Leave room for it on another node there, or move its data to a volume that other zones can use.",
      );
}

/** What is certain to leave a pod of the node without another. */
export function certainObstacles(history: History, node: NodeLife, findRoom: RoomFinder): Reason[] {
  return tenantsOf(node).flatMap((pod) => {
    const { exists, find, clash } = findRoom(pod, node);
    if (!exists) return noRoomReason(history, pod, node, findRoom);
    const repellent = find() ? undefined : clash();
    if (!repellent) return [];
    const whose =
      repellent.owner === undefined
        ? "its required anti-affinity"
        : `the required anti-affinity of ${repellent.owner}`;
    return lasting(
      "anti-affinity",
      `${pod.id} cannot move, as ${whose} over ${repellent.topologyKey} rules out every node that has room; no timer will free the node`,
      "Make the anti-affinity preferred or run fewer replicas, if they may fail together. Or give such pods smaller nodes.",
    );
  });
}

/** Returns a reason if the pods that each have room elsewhere do not all have it at once. Another order might fit them, so only the autoscaler can confirm it. */
export function crowdingReason(node: NodeLife, planner: Planner, isConfirmed: boolean): Reason | undefined {
  const homeOf = (pod: PodLife): NodeLife | undefined => planner.findRoom(pod, node).find();
  const movable = tenantsOf(node).filter(homeOf).length;
  if (movable < 2) return undefined;
  const { guests, left } = planner.pack(node);
  const crowded = left.filter(homeOf);
  const home = crowded[0] && homeOf(crowded[0]);
  if (!crowded[0] || !home) return undefined;
  const short = nameResources(shortOn(home, [...(guests.get(home) ?? []), crowded[0].shape]));
  const message = `${movable} of its pods each fit on another node, but ${isConfirmed ? "" : "most likely "}not together: there is enough ${short} for only ${movable - crowded.length} of them`;
  return passing("no-room-together", message);
}

/** The rules of a pod that could close the nodes which we find open. A limit on volumes is seldom met, so it yields to any other. */
function suspectsOf(history: History, pod: PodLife): ReturnType<typeof uncheckedRules> {
  const rules = uncheckedRules(history, pod);
  return rules.length > 1 ? rules.filter(({ code }) => code !== "volume-limit") : rules;
}

/**
 * For a node whose pods all seem to have a place, though the autoscaler has not called it unneeded. `unplaced` is set
 * if it said that it found none, and `isOverdue` if it has had the time to judge the node.
 */
export function likelyObstacle(
  history: History,
  node: NodeLife,
  planner: Planner,
  { unplaced, isOverdue }: { unplaced: { pod?: string; at: number } | undefined; isOverdue: boolean },
): Reason {
  const [first] = planner.unneeded;
  if (first && planner.packAfterUnneeded(node).left.length > 0) {
    const more = planner.unneeded.size - 1;
    return passing(
      "room-is-going",
      `its pods will have no room elsewhere once the autoscaler has removed ${first.name}${more > 0 ? ` and ${plural(more, "more node")}` : ""}, which it has already chosen for that`,
    );
  }
  const pods = tenantsOf(node).filter(({ id }) => id === (unplaced?.pod ?? id));
  const [suspect] = pods
    .map((pod) => ({ id: pod.id, rules: suspectsOf(history, pod) }))
    .filter(({ rules }) => rules.length > 0);
  const rules = allOf(suspect?.rules.map(({ text }) => `its ${text}`) ?? [], "disjunction");
  const recheck = history.tuning.flags.seconds("unremovable-node-recheck-timeout");
  const hadRoomThen = ({ readyAt = Infinity, freedAt = -Infinity, taints }: NodeLife): boolean =>
    Math.max(readyAt, freedAt) <= (unplaced?.at ?? history.now - recheck) && !taints.includes(candidateTaint);
  if (suspect?.rules[0] && (unplaced ?? isOverdue) && planner.pack(node, hadRoomThen).left.length === 0)
    return lasting(
      suspect.rules.length > 1 ? "placement-rules" : suspect.rules[0].code,
      `${unplaced?.pod ? `the autoscaler found no other node for ${suspect.id}, though one has room` : `the autoscaler keeps the node, though another has room for ${suspect.id}`}. The likely cause is ${rules}; no timer would end that`,
      suspect.rules.map(({ fix }) => fix).join(" "),
    );
  if (unplaced && pods.length > 0)
    return passing(
      "no-place-to-move",
      `the autoscaler found no other node for ${unplaced.pod ?? "one of its pods"}, and why is not known. There is room now, but that may have come since, or need the pods in another order${suspect ? `, and we do not check ${rules}` : ""}. It tries again every ${formatTime(recheck)}`,
    );
  return passing(
    "unknown",
    `it is not known whether it can go. The autoscaler has not called it unneeded, and nothing that we check keeps it${suspect ? `. It has the pod ${suspect.id}, and we do not check ${rules}` : ""}`,
  );
}
