import { allOf, formatTime } from "../../../base/wording.js";
import { zoneIn } from "../../../cloud/config/zones.js";
import type { PodShape } from "../../record/events.js";
import type { History } from "../history/history.js";
import { candidateTaint, tenantsOf } from "../history/tally.js";
import type { NodeLife, PodLife } from "../history/tally.js";
import { lasting, passing } from "./explanation.js";
import type { Reason } from "./explanation.js";
import { uncheckedRules } from "./fit.js";
import { labelsOf } from "./node-labels.js";
import { hasRoom } from "./room.js";
import type { RoomFinder } from "./room.js";

/** What is certain to leave a pod of the node without another. */
export function certainObstacles(node: NodeLife, findRoom: RoomFinder): Reason[] {
  return tenantsOf(node).flatMap((pod) => {
    const { exists, find, clash } = findRoom(pod, node);
    if (!exists) return passing("no-place-to-move", `no other node that ${pod.id} may use has room for it`);
    const repellent = find() ? undefined : clash();
    if (!repellent) return [];
    const whose =
      repellent.owner === undefined
        ? "its required anti-affinity"
        : `the required anti-affinity of ${repellent.owner}`;
    return lasting(
      "anti-affinity",
      `${pod.id} cannot move, as ${whose} over ${repellent.topologyKey} rules out every node that has room; no timer will free the node`,
      "Make the anti-affinity preferred, run fewer replicas, or give such pods smaller nodes.",
    );
  });
}

/** Whether all its pods fit together into room that was there at that time already. */
function hadRoomAt(time: number, node: NodeLife, findRoom: RoomFinder): boolean {
  const guests = new Map<NodeLife, PodShape[]>();
  const isOld = ({ readyAt = Infinity, freedAt = -Infinity, taints }: NodeLife): boolean =>
    Math.max(readyAt, freedAt) <= time && !taints.includes(candidateTaint);
  return tenantsOf(node)
    .sort((a, b) => (b.shape.requests.cpu ?? 0) - (a.shape.requests.cpu ?? 0))
    .every((pod) => {
      const joined = (other: NodeLife): PodShape[] => [...(guests.get(other) ?? []), pod.shape];
      const home = findRoom(pod, node).find((other) => isOld(other) && hasRoom(other, joined(other)));
      return home && guests.set(home, joined(home));
    });
}

/** The rules of a pod that could close the nodes which we find open. */
function suspectsOf(
  history: History,
  pod: PodLife,
  node: NodeLife,
  findRoom: RoomFinder,
): ReturnType<typeof uncheckedRules> {
  const rules = uncheckedRules(pod.shape);
  const zoneOf = (each: NodeLife): string | undefined => zoneIn(labelsOf(history, each));
  const hasRoomInZone = (): boolean =>
    findRoom(pod, node).find((other) => zoneOf(other) === zoneOf(node)) !== undefined;
  return rules.length > 1 && pod.shape.hasVolumeClaims && hasRoomInZone()
    ? rules.filter(({ code }) => code !== "volume")
    : rules;
}

/**
 * For a node whose pods all seem to have a place, though the autoscaler has not called it unneeded. `unplaced` is set
 * if it said that it found none, and `isOverdue` if it has had the time to judge the node.
 */
export function likelyObstacle(
  history: History,
  node: NodeLife,
  findRoom: RoomFinder,
  { unplaced, isOverdue }: { unplaced: { pod?: string; at: number } | undefined; isOverdue: boolean },
): Reason {
  const pods = tenantsOf(node).filter(({ id }) => id === (unplaced?.pod ?? id));
  const [suspect] = pods
    .map((pod) => ({ id: pod.id, rules: suspectsOf(history, pod, node, findRoom) }))
    .filter(({ rules }) => rules.length > 0);
  const rules = allOf(suspect?.rules.map(({ text }) => `its ${text}`) ?? [], "disjunction");
  const recheck = history.tuning.flags.seconds("unremovable-node-recheck-timeout");
  if (
    suspect?.rules[0] &&
    (unplaced ?? isOverdue) &&
    hadRoomAt(unplaced?.at ?? history.now - recheck, node, findRoom)
  )
    return lasting(
      suspect.rules.length > 1 ? "placement-rules" : suspect.rules[0].code,
      `${unplaced?.pod ? `the autoscaler found no other node for ${suspect.id}, though one has room` : `the autoscaler keeps the node, though another has room for ${suspect.id}`}. The likely cause, which we do not simulate, is ${rules}; no timer would end that`,
      suspect.rules.map(({ fix }) => fix).join(" "),
    );
  if (unplaced && pods.length > 0)
    return passing(
      "no-place-to-move",
      `the autoscaler found no other node for ${unplaced.pod ?? "one of its pods"}, and why is not known. Each pod alone has room elsewhere now, but that room may be newer than its verdict, or too little for them all${suspect ? `, and we do not check ${rules}` : ""}. It tries again every ${formatTime(recheck)}`,
    );
  return passing(
    "unknown",
    `it is not known whether it can go. The autoscaler has not called it unneeded, and nothing that we check keeps it; we do not check whether its pods fit elsewhere together${suspect ? `, nor for ${suspect.id} ${rules}` : ""}`,
  );
}
